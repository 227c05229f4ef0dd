// Who uses what, and when.
import { chartsOf } from "../charts/chart.js";
import { heatMap } from "../charts/heat.js";
import { dashed, dashedKey, layout, swatch, wash } from "../charts/plotly.js";
import { badge, meter, table } from "../components.js";
import { h } from "../dom.js";
import { _, decimals, figure, ngettext, number, percent } from "../words.js";

const DAY = 86400;

const rounded = (value) => number(value, value < 10 ? 1 : 0);

const roleOfUser = (user) => (user.is_heavy ? "A" : "B");

export const userCell = (user) => h("span.row.tight.badges.user", badge(roleOfUser(user)), " ", h("bdi", user.name));

export function usageView(usage, cores) {
  const { heavy, light, users } = usage;
  const hasMemory = users.some((user) => user.peak_memory_gb);
  const hasGpus = users.some((user) => user.gpu_hours);
  const hasWaits = users.some((user) => user.mean_wait);
  const all = heavy.users + light.users;
  const row = (user) => [
    userCell(user),
    h("div.share", meter(user.share / users[0].share, roleOfUser(user)), `${decimals(100 * user.share, 1)}%`),
    ...[user.jobs, user.core_hours, ...(hasGpus ? [user.gpu_hours] : []), ...(hasWaits ? [user.mean_wait / 60] : []), user.typical_cores, user.peak_cores, ...(hasMemory ? [user.peak_memory_gb] : [])].map(rounded),
  ];
  const headings = [_("Share of the work"), _("Jobs"), _("Core hours"), ...(hasGpus ? [_("GPU hours")] : []), ...(hasWaits ? [_("Mean wait (min)")] : []), _("Typical cores"), _("Most cores asked for"), ...(hasMemory ? [_("Most GB asked for")] : [])];
  return [
    light.users > 0 &&
      h("p",
        ngettext("%(count)s heavy user (A) does %(share)s of the work.", "%(count)s heavy users (A) do %(share)s of the work.", heavy.users, { share: percent(heavy.share) }), " ",
        ngettext("%(count)s light user (B) has work %(active)s of the time.", "%(count)s light users (B) have work %(active)s of the time, between them.", light.users, { active: percent(light.active) })),
    chartsOf(overTime(usage, cores), ...(usage.week ? [overTheWeek(usage.week)] : [])),
    table([[_("User")], ...headings.map((heading) => [heading, true])], users.map(row)),
    all > users.length && h("p.hint", _("These are the largest %(shown)s of %(all)s.", { shown: number(users.length), all: number(all) })),
  ];
}

function overTime({ origin, step, heavy, light }, cores) {
  const inHours = step < 3600;
  const at = (seconds) => (origin === null ? seconds / (inHours ? 3600 : DAY) : new Date(1000 * (origin + seconds)).toISOString().slice(0, 19).replace("T", " "));
  const starts = heavy.cores_over_time.map((_cores, index) => at(index * step));
  const title = origin === null ? (inHours ? _("Hours") : _("Days")) : _("Date");
  const groups = [[_("Heavy users"), "A", heavy], [_("Light users"), "B", light]];
  const marks = cores ? [{ y: cores, name: _("The server’s cores") }] : [];
  const trace = ([name, role, { cores_over_time: y }]) => ({
    type: "scatter",
    name,
    x: [...starts, at(starts.length * step)],
    y: [...y, y.at(-1)],
    stackgroup: "cores",
    mode: "lines",
    line: { width: 0, shape: "hv", color: wash(role) },
    fillcolor: wash(role),
    hovertemplate: "%{y:,.1~f}",
  });
  // Plotly names months in English only.
  const dates = origin !== null && { type: "date", tickformat: step < 600 ? "%H:%M" : step < 3600 ? "%m-%d %H:%M" : "%Y-%m-%d", hoverformat: "%Y-%m-%d %H:%M", nticks: innerWidth < 600 ? 3 : 7 };
  return {
    key: "over-time",
    title: _("Cores asked for"),
    legend: [...groups.map(([name, role]) => swatch(name, role)), ...marks.map(dashedKey)],
    plot: () => ({ traces: groups.map(trace), layout: { ...layout({ title, ...dates }, { title: _("Cores") }), shapes: marks.map(dashed) } }),
    numbers: () =>
      table([[title], ...groups.map(([name]) => [name, true])], starts.map((start, index) => [figure(start), ...groups.map(([, , group]) => figure(group.cores_over_time[index]))])),
  };
}

function overTheWeek(week) {
  const weekday = new Intl.DateTimeFormat(document.documentElement.lang, { weekday: "short", timeZone: "UTC" });
  // 1 January 2024 was a Monday, and the first row is drawn lowest.
  const days = week.map((_hours, day) => weekday.format(Date.UTC(2024, 0, 1 + day))).reverse();
  const x = { title: _("Hour of the day"), values: [...week[0].keys()] };
  return heatMap({ key: "week", title: _("An average week"), x, y: { title: _("Day"), values: days }, unit: _("Cores"), rows: [...week].reverse() });
}
