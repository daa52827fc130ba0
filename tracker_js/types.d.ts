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
  clicks: string[];
}

export interface Section {
  id: string;
  items: { url: string; title: string; reason: string }[];
}

export interface Suggestions {
  sections: Section[];
  visitor: Visitor;
  labels: Labels;
}

declare global {
  interface Window {
    footpath?: { consent(given: boolean): Promise<void> };
  }
  interface Navigator {
    globalPrivacyControl?: boolean;
  }
  interface Document {
    prerendering?: boolean;
  }
  /** panel/panel.css, minified, put in by build.js. */
  const PANEL_CSS: string;
}
