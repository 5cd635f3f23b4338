/** Rows by a key that they share, each group in the order that its rows were added. */
export class Groups<Row> {
  private readonly groups = new Map<string, Row[]>();

  add(key: string, row: Row): void {
    const group = this.groups.get(key);
    if (group) group.push(row);
    else this.groups.set(key, [row]);
  }

  of(key: string): readonly Row[] {
    return this.groups.get(key) ?? [];
  }
}
