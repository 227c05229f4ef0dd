import { byId } from "../dom.js";
import { _, number } from "../words.js";

const jobs = byId("jobs");

/** Django wants the jobs numbered from 0, with no gap. */
function renumber() {
  [...jobs.children].forEach((job, index) => {
    for (const element of job.querySelectorAll("*")) {
      for (const name of ["name", "id", "for", "aria-describedby"]) {
        const value = element.getAttribute(name);
        if (value) element.setAttribute(name, value.replace(/jobs-(\d+|__prefix__)/g, `jobs-${index}`));
      }
    }
    job.querySelector("[data-remove-job]").disabled = jobs.children.length === 1;
  });
  document.querySelector("[name=jobs-TOTAL_FORMS]").value = jobs.children.length;
  byId("add-job").disabled = jobs.children.length >= Number(jobs.dataset.most);
}

byId("add-job").addEventListener("click", () => {
  jobs.append(byId("blank-job").content.cloneNode(true));
  renumber();
  jobs.lastElementChild.querySelector("input").focus();
});

jobs.addEventListener("click", ({ target }) => {
  target.closest("[data-remove-job]")?.closest("fieldset").remove();
  renumber();
});

byId("id_file").addEventListener("change", ({ target }) => {
  const most = Number(target.dataset.mostBytes);
  const tooLarge = _("This file is larger than %(limit)s MB.", { limit: number(most / 1e6) });
  target.setCustomValidity(target.files[0]?.size > most ? tooLarge : "");
});

renumber();
