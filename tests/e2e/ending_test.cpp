#include "project.hpp"

namespace costack::e2e {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view file_type = "local:index/file:File";

std::string contents(const Project& project) {
  const fs::path out = project.folder() / "out";
  return read_file(out / "first") + read_file(out / "second") + read_file(out / "third");
}

TEST_CASE("a program that ends badly says why, and the engine deletes nothing") {
  const Project project;
  project.succeeds(up("three-files"));
  REQUIRE(contents(project) == "123");

  const std::vector<std::pair<std::string, Strings>> endings{
      {"throws", {"the disk is on fire"}},
      {"discards-status", {"the disk is on fire", "discarded the status"}},
      {"exits", {"exited with status 0 before it had finished"}},
      {"crashes", {"SIGSEGV"}},
      {"drops-a-promise", {"permission to go on", "dropped unresolved", place("endings.cpp", "// Dropped.")}},
      {"waits-in-a-cycle", {"cycle", place("endings.cpp", "// One link."), place("endings.cpp", "// Another link.")}},
      {"swallows-an-error", {"stopped early"}},
      {"ignores-a-callback", {"nobody waits for this"}},
      {"fails-an-input", {"there is no content"}},
      {"logs-an-error", {"this will not do"}}};
  for (const auto& [scenario, causes] : endings) {
    CAPTURE(scenario);
    const std::string printed = project.fails(up(scenario));
    for (const std::string& cause : causes) {
      CHECK_THAT(printed, Contains(cause));
    }
    REQUIRE(contents(project) == "123");
    REQUIRE(project.state().all(file_type) == Strings{"first", "second", "third"});
  }

  // The same program, ending well, does delete the other two.
  project.succeeds(up("one-file"));
  CHECK(contents(project) == "1");
  CHECK(project.state().all(file_type) == Strings{"first"});
}

TEST_CASE("the host builds a project incrementally, and one that does not compile deletes nothing") {
  const Project project("it's a $project (new)");
  fs::copy(E2E_SOURCE_DIR "/built", project.folder());
  write_file(project.folder() / "Pulumi.yaml", "\xEF\xBB\xBFname: e2e\r\n\r\nruntime: cpp\r\n");
  const Strings update{"up", "--yes", "--skip-preview"};
  const auto count_is = [&project](const std::string& expression) {
    write_file(project.folder() / "count.cpp", "int count() { return " + expression + "; }\n");
  };
  const auto written = [&project](const char* file) {
    return fs::last_write_time(project.folder() / "build" / file).time_since_epoch().count();
  };

  count_is("3");
  project.succeeds(update);
  REQUIRE(project.state().all().size() == 3);
  const auto main_compiled = written("CMakeFiles/built.dir/main.cpp.o");
  const auto linked = written("built");
  project.succeeds({"preview", "--expect-no-changes"});
  CHECK(written("built") == linked);

  count_is("no_such_name");
  CHECK_THAT(project.fails(update),
             Contains("failed to compile") && Contains("count.cpp:1") && Contains("no_such_name"));
  CHECK(project.journal().empty());
  CHECK(project.state().all().size() == 3);

  count_is("2");
  project.succeeds(update);
  CHECK(project.journal() == Strings{"delete thing-2"});
  CHECK(written("CMakeFiles/built.dir/main.cpp.o") == main_compiled);
}

TEST_CASE("a folder whose name CMake cannot take is refused with the cause") {
  const Project project(GENERATE("say \"hello\"", "one;two"));
  fs::copy(E2E_SOURCE_DIR "/built", project.folder());
  write_file(project.folder() / "Pulumi.yaml", "name: e2e\nruntime: cpp\n");
  CHECK_THAT(project.fails({"preview"}), Contains("CMake cannot build in") && Contains(project.folder().string()));
}

}  // namespace
}  // namespace costack::e2e
