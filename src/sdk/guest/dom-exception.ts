export class DOMException extends Error {
  constructor(message?: string, name = "Error") {
    super(message);
    this.name = name;
  }
}
