// What ui/senses/panel.py sends to the labelling panels, and what they send back.

export interface Sense {
  /** Missing while the sense is newly named and not yet stored. */
  id?: string;
  name: string;
  definition?: string;
  colour?: string;
}

/** A sentence, split round its target. */
export interface MarkedSentence {
  before: string;
  target: string;
  after: string;
  /** For a target in parts: `after` as plain text and further parts by turns. */
  runs?: string[];
}

export interface Use extends MarkedSentence {
  key: string;
  label: string | null;
  suggestion: string | null;
  starred: boolean;
  comment: string;
  /** Its label was chosen by a person, and not given by accepting a cluster. */
  decided?: boolean;
  /** The revision of the labels at which it came on screen. */
  seen?: number;
}

/** Somebody's label for a use. */
export interface Opinion {
  whose: string;
  name: string;
}

export interface QueueUse extends Use {
  /** The text before and after the sentence. */
  around: [string, string];
  examples?: (MarkedSentence & { label: string })[];
  standing?: Opinion;
  reason?: string;
  /** Set in the browser, once the person has labelled it. */
  answered?: boolean;
}

export interface ConcordanceUse extends Use {
  cluster: string;
  imported: string;
  opinions: Opinion[];
  remarks: string[];
  suspected: boolean;
  turn: number;
}

export interface LabelEvent {
  type: "label" | "clear" | "star" | "comment" | "skip" | "undo";
  /** Identifies the event, so that the server stores it once however often it is sent. */
  token: string;
  client: string;
  /** The keys of the uses that it acts on. */
  uses: string[];
  seen: number;
  /** The fields of those uses to show as changed until the server confirms. */
  shown?: Partial<Use>;
  sense?: string;
  name?: string;
  text?: string;
  starred?: boolean;
  /** The token of the event to undo; without it, the person's latest. */
  only?: string;
}

export interface OutboxData {
  client: string;
  revision: number;
  /** The tokens of stored events, each with a message for the person or "". */
  receipts: Record<string, string>;
  /** Why events cannot be stored just now. */
  trouble: string;
}

export interface PanelData extends OutboxData {
  /** Identifies the dataset, word, annotator and step. */
  scope: string;
  senses: Sense[];
  /** Nobody has given their name yet. */
  locked: boolean;
}

export interface QueueData extends PanelData {
  uses: QueueUse[];
  blind: boolean;
  progress: string;
  done: number;
  total: number;
  /** What to say when the queue is empty. */
  finished: string;
  /** The remaining uses are clear enough to skim. */
  clear: boolean;
}

/** Uses that the page asks to have shown; a new `serial` is a new request. */
export interface LineRequest {
  serial: string;
  title: string;
  uses: string[];
  skim: boolean;
}

export interface ConcordanceData extends PanelData {
  uses: ConcordanceUse[];
  /** Labels given here settle a disagreement. */
  final: boolean;
  request?: LineRequest;
}
