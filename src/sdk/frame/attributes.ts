/** Calls back for each element that enters the page with this attribute, or whose attribute changes there. */
export function watchAttribute(name: string, listener: (element: Element, value: string) => void): void {
  new MutationObserver((records) => {
    for (const { type, target, addedNodes } of records) {
      for (const node of type === "attributes" ? [target] : addedNodes) {
        if (!(node instanceof Element)) continue;
        for (const element of type === "attributes" ? [node] : [node, ...node.querySelectorAll(`[${name}]`)]) {
          const value = element.getAttributeNode(name)?.value;
          if (value) listener(element, value);
        }
      }
    }
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: [name] });
}
