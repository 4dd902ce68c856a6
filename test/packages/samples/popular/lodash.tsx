import _ from "lodash";
import debounce from "lodash/debounce";
import { groupBy, sortBy } from "lodash-es";

const rows = [{ kind: "a", size: 1 }];
export const sizes = [_.sumBy(rows, (row) => row.size), groupBy(sortBy(rows, "size"), (row) => row.kind).a?.length];
debounce((text: string) => text, 100).cancel();
// @ts-expect-error
_.chunk(rows, "2");
// @ts-expect-error
sortBy(rows, "size")[0]?.weight;
