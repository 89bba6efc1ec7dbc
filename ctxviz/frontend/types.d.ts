// Types that several modules share.

/** What Streamlit passes to a component's default export, each time its data changes. */
export interface Component<Data> {
  data: Data;
  parentElement: HTMLElement | ShadowRoot;
  /** Keeps a value in the component's state, and runs the page's script again. */
  setStateValue(name: string, value: unknown): void;
  /** The same for a value that lasts for one run. */
  setTriggerValue(name: string, value: unknown): void;
}

/** Plotly's JSON is typed loosely: Python builds and validates it. */
export type PlotlyJson = Record<string, any>;

export interface Figure {
  data: PlotlyJson[];
  layout: PlotlyJson;
  frames?: { name: string; data: PlotlyJson[]; layout?: PlotlyJson }[];
  /** A map as drawn for a phone. Its traces hold only what differs. */
  narrow?: Figure;
}

export interface PlotElement extends HTMLElement {
  on(name: string, listener: (event: any) => unknown): void;
  /** What Plotly worked out when it drew. */
  _fullLayout: PlotlyJson;
}

export interface PlotlyLibrary {
  newPlot(element: HTMLElement, data: PlotlyJson[], layout: PlotlyJson, config: PlotlyJson): Promise<unknown>;
  react(element: HTMLElement, data: PlotlyJson[], layout: PlotlyJson, config: PlotlyJson): Promise<unknown>;
  toImage(figure: Figure, options: PlotlyJson): Promise<string>;
  purge(element: HTMLElement): void;
}

/** A slide at one size, as `sheet` in figures/export/sheet.py gives it. */
export interface Sheet {
  html: string;
  figure: Figure | null;
  /** Its printed width. */
  inches: number;
  /** The width of its PNG, in pixels. */
  raster: number;
}

declare global {
  interface Window {
    Plotly: PlotlyLibrary;
  }
}
