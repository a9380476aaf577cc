type NotebookPanel = import("@jupyterlab/notebook").NotebookPanel;
type NotebookTracker = import("@jupyterlab/notebook").INotebookTracker;
type CodeCell = import("@jupyterlab/cells").CodeCell;
type CellModel = import("@jupyterlab/cells").ICellModel;
type RenderMime = import("@jupyterlab/rendermime").IRenderMimeRegistry;
type MimeModel = import("@jupyterlab/rendermime").IRenderMime.IMimeModel;

/** A value is the kernel's exact text, or null. */
type Value = string | null;

interface Column {
  name: string;
  type: string;
  kind: "text" | "number" | "time" | "nested";
}

/** application/vnd.kiln.table+json */
interface TableData {
  columns: Column[];
  rows: Value[][];
  /** For each nested column, by its position: each row's value as JSON. */
  nested: Record<string, Value[]>;
  truncated: boolean;
  footer: string;
  /** The id of the streaming query that is updating it, while one is. */
  stream?: string;
}

/** What a cell's metadata keeps of a chart. Columns go by name. */
interface ChartChoice {
  kind: string;
  x: string;
  y: string;
  series: string;
  aggregate: string;
}

/** An output, and where it is shown. */
interface Place {
  node: HTMLElement;
  model: MimeModel;
  rendermime: RenderMime;
  /** The notebook and cell, unless the output is in a console or a linked view of a closed one. */
  owner(): { panel: NotebookPanel; cell: CodeCell } | undefined;
  onDispose(action: () => void): void;
}
