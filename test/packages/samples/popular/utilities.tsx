import axios, { type AxiosError } from "axios";
import dayjs from "dayjs";
import relativeTime from "dayjs/plugin/relativeTime";
import Fuse from "fuse.js";
import { produce } from "immer";
import { DateTime } from "luxon";
import { nanoid } from "nanoid";
import { v4 as uuid } from "uuid";
import * as yup from "yup";

dayjs.extend(relativeTime);
const Person = yup.object({ name: yup.string().required() });

export async function utilities(person: yup.InferType<typeof Person>) {
  const { data } = await axios.get<{ id: string }>("/a").catch((error: AxiosError) => Promise.reject(error.response?.status));
  const found = new Fuse([person], { keys: ["name"] }).search("a").map(({ item }) => item.name);
  const next = produce(person, (draft) => void (draft.name = nanoid(8) + uuid()));
  // @ts-expect-error
  data.name;
  // @ts-expect-error
  dayjs().add(1, "fortnight");
  // @ts-expect-error
  new Fuse([person], { threshold: "low" });
  // @ts-expect-error
  next.age;
  // @ts-expect-error
  DateTime.now().plus({ dais: 1 });
  // @ts-expect-error
  nanoid("8");
  // @ts-expect-error
  uuid().toFixed();
  return [found, dayjs().fromNow(), DateTime.now().setZone("UTC").toFormat("yyyy")];
}
