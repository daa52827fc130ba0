// What the tracker, the panel and the proxy pass to each other.

export type Choice = "remember" | "anonymous" | "off";
export type Visitor = "remembered" | "anonymous" | "off";
export type Labels = Record<string, string>;

/** What led to a view. */
export interface Cause {
  from?: string;
  link?: string;
  suggested?: string;
}

/** What is known of a view when it begins. */
export interface Arrival extends Cause {
  url: string;
  back?: boolean;
  cached?: boolean;
  status?: number;
}

/** What has been done in a view so far. */
export interface Totals {
  active_ms: number;
  scrolls: number;
  depth: number;
  copies: number;
  shown: string[];
  /** The ids of the suggestions that came into sight. The panel sets it. */
  impressions?: string[];
  clicks: string[];
  events: string[];
  /** One for each call of `track` that had a value. */
  values: [name: string, value: number][];
  /** The addresses of links that may be outbound or downloads. */
  targets: string[];
}

export interface Section {
  id: string;
  items: Item[];
}

export interface Item {
  id: string;
  url: string;
  title: string;
  reason: string;
  description?: string;
  /** A path, or an address on another host. */
  picture?: string;
  /** The day on which it was published, in ISO 8601. */
  date?: string;
  price?: { amount: string; currency: string };
  /** Its version of the manual, where that is not the one being read. */
  version?: string;
  /** The tag of its language. */
  language?: string;
  /** In forward mode, those that it has gained since the visitor read it. */
  sentences?: string[];
}

export interface Suggestions {
  sections: Section[];
  labels: Labels;
  /** The language of the labels. */
  language?: string;
  /** How to draw on this page. */
  panel: "on" | "floating" | "off";
  /** Whether it is a "not found" page, which the crawler has not seen. */
  missing?: boolean;
  /** The title that the crawler saw, given where this visitor may be seeing another page. */
  title?: string;
  /** A CSS selector for each section that the operator wants in the site's own layout. */
  slots?: Record<string, string>;
  /** Addresses whose links on this page are to be marked. */
  marks?: string[];
  /** In forward mode. */
  guest?: {
    /** Where Footpath's own pages are. */
    side: string;
    /** The name of a label on the crawl's progress, or "". */
    note: string;
    /** Whether a later answer may have more. */
    waits: boolean;
  };
}

/** What holds the sections that have no slot. */
export interface Frame {
  draw(labels: Labels, parts: HTMLElement[], dismissed: () => void): void;
  /** Puts it on the page, or puts it right after the page has changed. `missing` is that of the answer. */
  place(missing?: boolean): void;
  /** How much longer it makes the page. */
  height(): number;
  remove(keepRoom?: boolean): void;
}

/** What the panel lends to the script of a frame, so that they share one style sheet and one shadow root to an element. */
export interface Mounting {
  shadowOf(host: HTMLElement): ShadowRoot;
  containerIn(parent: Element): Element | ShadowRoot | undefined;
}

export interface Frames {
  block: Frame;
  /** For the privacy link, where there are no sections. */
  lone: Frame;
  corner?: Corner;
}

export interface Corner extends Frame {
  isDismissed(): boolean;
}

/** What a section's own script is given. */
export interface SectionContext {
  section: Section;
  labels: Labels;
  /** The language of the labels. */
  language?: string;
  /** The tab's own, oldest first, and ending with the current page. */
  trail: string[];
}

/** The exports of a section's own script. */
export interface SectionScript {
  css: string;
  draw(body: HTMLElement, context: SectionContext): Promise<void>;
}

/** The arguments of `footpath.track`. */
export type Call = [name: string, options?: { value?: number | string }];

declare global {
  interface Window {
    /** Before the tracker has loaded, a site's own stand-in may keep calls, or just names, in `queue`. */
    footpath?: { consent?(given: boolean): Promise<void>; track(...call: Call): void; queue?: (Call | string)[] };
  }
  interface Navigator {
    globalPrivacyControl?: boolean;
  }
  interface Document {
    prerendering?: boolean;
  }
}
