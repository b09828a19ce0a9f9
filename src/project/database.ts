import { DuckDBInstance, type DuckDBConnection, type DuckDBValue } from '@duckdb/node-api';
import { oneAtATime } from '../jobs/one-at-a-time.ts';

/** Column names and their SQL types. */
export type Columns = Record<string, string>;

/** An in-memory DuckDB that runs one statement at a time. Users' text reaches it only as a parameter. */
export class Database {
  private readonly inTurn = oneAtATime();
  private closed = false;

  private constructor(
    private readonly instance: DuckDBInstance,
    private readonly connection: DuckDBConnection,
  ) {}

  static async open(): Promise<Database> {
    const offline = { autoinstall_known_extensions: 'false', autoload_known_extensions: 'false' };
    // Left to itself, DuckDB spills into the working directory, which may be the user's dataset.
    const instance = await DuckDBInstance.create(':memory:', { ...offline, temp_directory: '' });
    return new Database(instance, await instance.connect());
  }

  all<Row>(sql: string, parameters: DuckDBValue[] = []): Promise<Row[]> {
    return this.inTurn(async () => {
      if (this.closed) throw new DOMException('The dataset has been closed.', 'AbortError');
      return (await this.connection.runAndReadAll(sql, parameters)).getRowObjectsJS() as Row[];
    });
  }

  async one<Row>(sql: string, parameters: DuckDBValue[] = []): Promise<Row> {
    return (await this.all<Row>(sql, parameters))[0]!;
  }

  /** Rows in no set order. They cross as one JSON text, which is several times faster than a call per value. */
  async manyRows<Row>(columns: string[], from: string, parameters: DuckDBValue[] = []): Promise<Row[]> {
    const row = `{${columns.map((name) => `"${name}": "${name}"`).join(', ')}}`;
    const { json } = await this.one<{ json: string | null }>(
      `SELECT string_agg(to_json(${row}), ',') AS json FROM ${from}`,
      parameters,
    );
    return JSON.parse(`[${json ?? ''}]`) as Row[];
  }

  /** Runs `sql` with `rows` as the table `incoming`. They cross as lines of JSON. There must be at least one. */
  async withRows(sql: string, columns: Columns, rows: object[]): Promise<void> {
    const incoming = `SELECT unnest(from_json(line, '${JSON.stringify(columns)}')) FROM (SELECT unnest(string_split($1, chr(10))) AS line)`;
    const lines = rows.map((row) => JSON.stringify(row)).join('\n');
    // JSON.stringify escapes half a surrogate pair, which is not text and which DuckDB refuses.
    const json = lines.replace(/\\(?:\\|ud[89a-f]..)/g, (escape) => (escape.length > 2 ? '\uFFFD' : escape));
    await this.all(`WITH incoming AS (${incoming}) ${sql}`, [json]);
  }

  close(): Promise<void> {
    return this.inTurn(() => {
      if (!this.closed) {
        this.connection.closeSync();
        this.instance.closeSync();
      }
      this.closed = true;
      return Promise.resolve();
    });
  }
}

export function columnDefinitions(columns: Columns): string {
  return Object.entries(columns)
    .map(([name, type]) => `"${name}" ${type}`)
    .join(', ');
}
