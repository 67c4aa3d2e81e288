#include "tests/cli/harness.h"

#include <llvm/ADT/StringExtras.h>

#include <unistd.h>

namespace wavecheck {
namespace {

/// Opens pages in Chromium, in a window of 1280 by 800.
class Browser : public EndToEnd {
protected:
  void SetUp() override {
    EndToEnd::SetUp();
    if (findTool("chromium").empty())
      GTEST_SKIP() << "chromium is not installed";
  }

  /// Runs `script` once the page has loaded, and returns a line for each `expect` of it that failed.
  std::string failuresOn(const std::string& page, const std::string& script) const {
    const std::string copy = write("browsed.html", readFile(page) + R"(<script>
      const failures = [];
      const expect = (what, got, wanted) => `${got}` === `${wanted}` || failures.push(`${what}: ${got}, not ${wanted}`);
      const all = (selector) => [...document.querySelectorAll(selector)];
      const rows = () => all("#entries > tbody").filter((row) => !row.hidden);
      const column = (name) => all("#entries > thead th").findIndex((heading) => heading.textContent === name);
      const cells = (name) => rows().map((row) => row.rows[0].cells[column(name)].textContent);
      const enter = (control, value) => { control.value = value; control.dispatchEvent(new Event("input")); };
      const pause = () => new Promise((done) => setTimeout(done, 50));
      addEventListener("load", async () => {
        try { )" + script + R"( } catch (error) { failures.push(error.stack); }
        document.body.textContent = `RESULT ${failures.join("\n")} END`;
      });</script>)");
    Words command = {findTool("chromium"),
                     "--headless",
                     "--disable-gpu",
                     "--disable-quic",
                     "--no-first-run",
                     "--disable-background-networking",
                     "--disable-component-update",
                     "--disable-sync",
                     "--window-size=1280,800",
                     "--virtual-time-budget=5000",
                     "--user-data-dir=" + path("profile"),
                     "--dump-dom",
                     "file://" + copy};
    if (geteuid() == 0)
      command.emplace_back("--no-sandbox");
    const std::string dom = execute(command).output;
    const llvm::StringRef result = llvm::StringRef(dom).split("<body>RESULT ").second;
    return result.empty() ? "the script did not end" : result.split(" END").first.str();
  }
};

TEST_F(Browser, ShowsTheRepositorysFindings) {
  ASSERT_EQ(paste("mkdir '" + path("out") + "' && cd '" + path("out") +
                  "' && cp -R " WAVECHECK_SOURCE_DIR "/reports/findings . && cp -R " WAVECHECK_SOURCE_DIR
                  "/tests/released/0.1.0/campaign/findings/crash-* findings && mkdir progress")
                .code,
            0);
  // Two runs of a minute, a day apart.
  write("out/progress/runs.jsonl", R"({"run": "a", "time": 1010, "functions": 1, "features": 10}
{"run": "a", "time": 1060, "functions": 2, "features": 20}
{"run": "b", "time": 87410, "functions": 1, "features": 20}
{"run": "b", "time": 87460, "functions": 2, "features": 30}
)");
  const std::string hostile = "<img src=x onerror=alert(1)>";
  wavecheck(
      {"mark", path("out/findings/sext-8d593ac7"), "known", "--link=javascript:alert(1)", "--note", hostile});
  wavecheck({"mark", path("out/findings/add-1fc3dd14"), "reported",
             "--link=https://example.org/" + std::string(400, 'x')});
  const Finished report = wavecheck({"report", "--json", path("out")});
  ASSERT_EQ(report.code, 0) << report.errors;
  const size_t total = report.column("id").size();
  const size_t ofGlobalISel = llvm::count_if(
      report.column("title"), [](llvm::StringRef title) { return title.contains("GlobalISel"); });

  EXPECT_EQ(failuresOn(path("out/report.html"), "const total = " + std::to_string(total) +
                                                    ", ofGlobalISel = " + std::to_string(ofGlobalISel) + R"(;
    const search = document.getElementById("search");
    expect("markup from users", all("img, [src], a[href^=javascript]").length, 0);
    expect("counts", all("#counts li").map((item) => item.textContent),
           [`${total - 1} miscompiles`, "1 crash", `${total} causes`, "1 new cause"]);
    expect("latest first", cells("First seen"), cells("First seen").sort().reverse());
    expect("rows in view", rows()[0].getBoundingClientRect().bottom < 800, true);

    const marks = all(".plot")[1].querySelectorAll(".run");
    expect("runs", [...marks].map((mark) => mark.getBBox().x), [60, 325]);
    expect("a run's width", all(".plot")[1].querySelector(".series").getBBox().width > 200, true);

    enter(search, "GlobalISel");
    expect("filtered by text", rows().length, ofGlobalISel);
    enter(search, "");
    const processor = all("select").find((select) => select.ariaLabel === "Fails on");
    enter(processor, "gfx906");
    const ids = rows().map((row) => row.id);
    expect("found on another processor", ids.includes("add-1fc3dd14"), true);
    expect("right on this one", ids.includes("ceil-394dc880"), false);

    location.hash = "ceil-394dc880";
    await pause();
    const linked = document.getElementById("ceil-394dc880");
    expect("linked", [linked.rows[1].checkVisibility(), processor.value], [true, ""]);

    search.value = "ceil-394dc880";
    dispatchEvent(new Event("pageshow"));
    await pause();
    expect("restored controls", rows().length, 1);
    enter(search, "");

    let copied;
    navigator.clipboard.writeText = async (text) => (copied = text);
    linked.querySelector(".copy").click();
    await pause();
    expect("draft", [copied.startsWith("# [AMDGPU] ceil f64"), linked.querySelector(".copy").textContent], [true, "Copied"]);

    document.querySelector("#add-1fc3dd14 .summary button").click();
    expect("address", location.hash, "#add-1fc3dd14");
    for (const row of rows()) row.rows[1].hidden = false;
    expect("wider than the window", document.documentElement.scrollWidth > innerWidth, false);
    expect("values out of view", all(".trace td + td").filter((cell) =>
      cell.getBoundingClientRect().right > cell.closest(".scroll").getBoundingClientRect().right).length, 0);

    for (const first of ["crash", "miscompile"]) {
      all("th button")[column("Verdict")].click();
      expect("sorted", cells("Verdict")[0], first);
    })"),
            "");
}

TEST_F(Browser, ShowsFailuresFirstAndALegend) {
  wavecheck({"verify", "-mcpu=gfx900", write("right.ll", "define void @f() { ret void }"),
             casePath("miscompiles/sdwa-ashr16-sign-fills-dword"), "--html", path("page.html")});
  EXPECT_EQ(failuresOn(path("page.html"), R"(
    expect("order", cells("Verdict"), ["miscompile", "proved"]);
    expect("legend", all("#legend span").map((label) => label.textContent), ["miscompile", "proved"]);)"),
            "");
}

} // namespace
} // namespace wavecheck
