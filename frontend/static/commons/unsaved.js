// What has been typed into a form is not lost when the page is left.

/** Leaving asks first, and sending another form on the page calls `save` first, which resolves to whether it worked.
 * Returns a function to call once the form has been saved. */
export function guardUnsaved(form, save, isUnsaved = false) {
  for (const type of ["input", "edit"]) form.addEventListener(type, () => (isUnsaved = true));
  addEventListener("beforeunload", (event) => isUnsaved && event.preventDefault());
  const saveFirst = async (event) => {
    const { target: other, submitter } = event;
    if (!isUnsaved || other === form || other.method !== "post") return;
    if (other.action.endsWith("/delete/")) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    if (!(await save())) return;
    isUnsaved = false;
    other.requestSubmit(submitter);
  };
  document.addEventListener("submit", saveFirst, { capture: true });
  // Whoever has agreed to delete the thing need not be asked about their edits to it.
  addEventListener("submit", (event) => event.defaultPrevented || (isUnsaved = false));
  return () => (isUnsaved = false);
}
