// What ui/components/map.py sends to the map, and what the map reports back.

export interface MapData {
  /** Plotly's JSON; null if the browser has reported that it holds this `drawing`. */
  figure: string | null;
  /** A hash that identifies the figure. */
  drawing: string;
  height: number;
  description: string;
  layer: string | null;
  selected: string[];
  /** Null where a click does not pin. */
  pinned: string[] | null;
  /** Asks for a report as soon as the map is drawn. */
  reportBack: boolean;
  /** The number of the last report that Python has had. */
  serial: number;
}

/** `lasso` and each `token` are random numbers, which tell a new gesture from one that was reported before. */
export interface MapReport {
  serial: number;
  drawing: string | null;
  layer: string | null;
  selected: string[];
  /** The width to place the labels for, where the usual one is too much. */
  width: number | null;
  lasso: number | null;
  click: { id: string; token: number } | null;
  legend: { group: string; token: number } | null;
}
