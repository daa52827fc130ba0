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
  /** A CSS selector for each section that the operator wants in the site's own layout. */
  slots?: Record<string, string>;
  /** Addresses whose links on this page are to be marked. */
  marks?: string[];
}

/** What a section's own script is given. */
export interface SectionContext<Own extends Section = Section> {
  section: Own;
  labels: Labels;
  /** The tab's own, oldest first, and ending with the current page. */
  trail: string[];
  visitor: Visitor;
}

/** The exports of a section's own script. */
export interface SectionScript {
  css: string;
  draw(body: HTMLElement, context: SectionContext): Promise<void>;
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
}
