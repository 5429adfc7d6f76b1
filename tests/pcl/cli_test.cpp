// The generator behind Pulumi's own commands.

#include "packaging/sandbox.hpp"

namespace costack::packaging {
namespace {

const Strings pulumi_convert{"pulumi", "convert", "--from", "pcl", "--language", "cpp", "--out", "../out"};

TEST_CASE_METHOD(Sandbox, "pulumi convert gives a project that deploys, and pulumi import a program that adopts") {
  link(root / "bin/pulumi-resource-simple", "test-providers");
  write("Pulumi.yaml", "name: converted\nruntime: yaml\n");
  write("main.pp", "resource a \"simple:Resource\" {\n  vlue = true\n}\n");
  CHECK_THAT(run(pulumi_convert, 1), Contains("main.pp") && Contains("vlue"));

  write("main.pp", "component part \"./part\" { on = \"true\" }\noutput said { value = \"it is ${part.off}\" }\n");
  write("part/main.pp",
        "config on bool {}\nresource a \"simple:Resource\" { value = !on }\noutput off { value = a.value }\n");
  run(pulumi_convert);
  folder = root / "out";
  run({"pulumi", "stack", "init", "dev"});
  CHECK_THAT(run({"pulumi", "up", "--yes", "--skip-preview", "--non-interactive"}), Contains("it is false"));

  run({"pulumi", "stack", "init", "other"});
  run({"pulumi", "import", "simple:index:Resource", "my-thing", "id-7", "--yes", "--skip-preview", "--out",
       "main.cpp"});
  CHECK_THAT(read("main.cpp"), Contains(R"(const pkg::simple::Resource my_thing(ctx, "my-thing")"));
  run({"pulumi", "preview", "--expect-no-changes", "--non-interactive"});
}

}  // namespace
}  // namespace costack::packaging
