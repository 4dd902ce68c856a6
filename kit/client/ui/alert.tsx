import { element, type Props } from "./props";

/** A failure, which screen readers announce. With no children it shows nothing. */
export const Alert = (props: Props<"div">) =>
  props.children ? element("div", "ui-alert", props, { role: "alert" }) : null;
