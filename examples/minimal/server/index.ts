import { capsule, query } from "lakebed/server";

export default capsule({
  name: "New app",
  schema: {},
  queries: {
    greeting: query(() => "Your app will appear here."),
  },
});
