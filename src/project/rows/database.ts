import {
  DuckDBInstance,
  JSDuckDBValueConverter,
  type DuckDBConnection,
  type DuckDBMaterializedResult,
  type DuckDBValue,
} from '@duckdb/node-api';
import { oneAtATime } from '../../jobs/one-at-a-time.ts';
import { wellFormedJson } from '../../text/json-lists.ts';

/** Column names and their SQL types. */
export type Columns = Record<string, string>;

type NumberArray = Int32Array | Float64Array | Uint8Array;

/** A connection to a DuckDB of this process's own, which runs one statement at a time. Users' text reaches it only as a parameter. */
export class Database {
  private readonly inTurn = oneAtATime();
  private closed = false;
  private lastStart = Promise.resolve();

  private constructor(
    private readonly instance: DuckDBInstance,
    private readonly connection: DuckDBConnection,
    private readonly ownsInstance: boolean,
  ) {}

  static async open(): Promise<Database> {
    const instance = await DuckDBInstance.create(':memory:', {
      autoinstall_known_extensions: 'false',
      autoload_known_extensions: 'false',
      // Left to itself, DuckDB spills into the working directory, which may be the user's dataset.
      temp_directory: '',
      // A checkpoint compresses what has changed, which takes a while. It happens only when asked for.
      checkpoint_threshold: '1TB',
      // What a large query has freed goes back to the system.
      allocator_flush_threshold: '32MB',
      allocator_bulk_deallocation_flush_threshold: '64MB',
    });
    return new Database(instance, await instance.connect(), true);
  }

  /** Another connection, for long work that must not hold up this one. Close it first. */
  async beside(): Promise<Database> {
    const { name } = await this.one<{ name: string }>('SELECT current_database() AS name');
    const other = new Database(this.instance, await this.instance.connect(), false);
    await other.all(`USE ${name}`);
    return other;
  }

  private whileOpen<T>(work: () => Promise<T>): Promise<T> {
    return this.inTurn(() => {
      if (this.closed) throw new DOMException('The dataset has been closed.', 'AbortError');
      return work();
    });
  }

  /** With parameters, `sql` must be a single statement. */
  private run<T>(sql: string, parameters: DuckDBValue[], read: (result: DuckDBMaterializedResult) => T): Promise<T> {
    let onStart = () => {};
    this.lastStart = new Promise((resolve) => (onStart = resolve));
    return this.whileOpen(async () => {
      const prepared = parameters.length > 0 ? await this.connection.prepare(sql) : null;
      try {
        prepared?.bind(parameters);
        const running = prepared?.run() ?? this.connection.run(sql);
        onStart();
        return read(await running);
      } finally {
        prepared?.destroySync();
      }
    }).finally(onStart);
  }

  /** Resolves once DuckDB's own threads have the last statement. Until then, work on this thread would hold it up. */
  underWay(): Promise<void> {
    return this.lastStart;
  }

  /** Yields each item with its result. `read` asks at once, and DuckDB works on the next while the caller has this one. */
  async *oneAhead<Item, Result>(items: Item[], read: (item: Item) => Promise<Result>): AsyncGenerator<[Item, Result]> {
    let next = items.length > 0 ? read(items[0]!) : null;
    for (const [at, item] of items.entries()) {
      const result = await next!;
      if (at + 1 < items.length) {
        (next = read(items[at + 1]!)).catch(() => {});
        await this.underWay();
      }
      yield [item, result];
    }
  }

  all<Row>(sql: string, parameters: DuckDBValue[] = []): Promise<Row[]> {
    return this.run(sql, parameters, (result) => {
      const names = result.deduplicatedColumnNames();
      const blank = Object.fromEntries(names.map((name) => [name, null]));
      const rows: Record<string, unknown>[] = [];
      for (let index = 0, chunks = result.chunkCount; index < chunks; index++) {
        const chunk = result.getChunk(index);
        const first = rows.length;
        for (let count = chunk.rowCount; count > 0; count--) rows.push({ ...blank });
        names.forEach((name, column) =>
          chunk.visitColumnValues(column, (value, row, _, type) => {
            if (value !== null) rows[first + row]![name] = JSDuckDBValueConverter(value, type, JSDuckDBValueConverter);
          }),
        );
      }
      return rows as Row[];
    });
  }

  /** Adds rows of bytes to a temporary table. As parameters, DuckDB would take them for constants and copy them several times over. */
  appendBytes(table: string, rows: Uint8Array[][]): Promise<void> {
    return this.whileOpen(async () => {
      const appender = await this.connection.createAppender(table, null, 'temp');
      for (const values of rows) {
        for (const value of values) appender.appendBlob(value);
        appender.endRow();
      }
      appender.closeSync();
    });
  }

  async one<Row>(sql: string, parameters: DuckDBValue[] = []): Promise<Row> {
    return (await this.all<Row>(sql, parameters))[0]!;
  }

  /** The columns of a result that holds only numbers, and no NULL, in the order of its rows. */
  numbers<const Types extends (new (length: number) => NumberArray)[]>(
    types: Types,
    sql: string,
    parameters: DuckDBValue[] = [],
  ): Promise<{ [At in keyof Types]: InstanceType<Types[At]> }> {
    return this.run(sql, parameters, (result) => {
      const columns = types.map((Type) => new Type(result.rowCount));
      for (let index = 0, first = 0, chunks = result.chunkCount; index < chunks; index++) {
        const chunk = result.getChunk(index);
        // Asking for the values one by one takes ten times as long.
        const itemsOf = (at: number) => (chunk.getColumnVector(at) as unknown as { items: ArrayLike<number> }).items;
        columns.forEach((column, at) => column.set(itemsOf(at), first));
        first += chunk.rowCount;
      }
      return columns as never;
    });
  }

  /** Rows in no set order. Each column crosses as one JSON text, which is several times faster than a call per value. */
  async manyRows<Row>(columns: string[], from: string, parameters: DuckDBValue[] = []): Promise<Row[]> {
    const lists = columns.map(
      (name) => `if(count("${name}") > 0, to_json(list("${name}"))::VARCHAR, NULL) AS "${name}"`,
    );
    const json = await this.one<Record<string, string | null> & { '#': number }>(
      `SELECT count(*)::INTEGER AS "#", ${lists.join(', ')} FROM ${from}`,
      parameters,
    );
    const blank: Record<string, unknown> = Object.fromEntries(columns.map((name) => [name, null]));
    const rows = Array.from({ length: json['#'] }, () => ({ ...blank }));
    for (const name of columns) {
      const values = JSON.parse(json[name] ?? '[]') as unknown[];
      for (let at = 0; at < values.length; at++) rows[at]![name] = values[at];
    }
    return rows as Row[];
  }

  /** Runs `sql` with `rows` as the table `incoming`. Each column that has a value crosses as one JSON array. */
  async withRows(sql: string, columns: Columns, rows: object[]): Promise<void> {
    const arrays: string[] = [];
    const selected = Object.entries(columns).map(([name, type], index) => {
      const values = rows.map((row) => (row as Record<string, unknown>)[name] ?? null);
      if (index > 0 && values.every((value) => value === null)) return `NULL::${type} AS "${name}"`;
      return `unnest(from_json($${arrays.push(wellFormedJson(values))}, '["${type}"]')) AS "${name}"`;
    });
    await this.all(`WITH incoming AS (SELECT ${selected.join(', ')}) ${sql}`, arrays);
  }

  close(): Promise<void> {
    return this.inTurn(() => {
      if (!this.closed) {
        this.connection.closeSync();
        if (this.ownsInstance) this.instance.closeSync();
      }
      this.closed = true;
      return Promise.resolve();
    });
  }
}

/** The first of each run of `size` among `count` places. */
export const runStarts = (count: number, size: number) =>
  Array.from({ length: Math.ceil(count / size) }, (_, run) => run * size);

export function columnDefinitions(columns: Columns): string {
  return Object.entries(columns)
    .map(([name, type]) => `"${name}" ${type}`)
    .join(', ');
}

/** For a file's name, where SQL takes no parameter. */
export const sqlString = (text: string) => `'${text.replaceAll("'", "''")}'`;
