// The engine suite's program. See bench/README.md.

#include <algorithm>
#include <cstdlib>
#include <string>
#include <vector>

#include <costack/costack.hpp>
#include <costack/tofu_package.hpp>

using namespace costack;

namespace {

std::string setting(const std::string& name) {
  const char* const value = std::getenv(name.c_str());
  if (value == nullptr) {
    throw Error::disclosed(Errc::invalid_argument, name + " is not set; scripts/bench runs this program");
  }
  return value;
}

void ids(Context& ctx, const std::string& shape) {
  const int size = std::stoi(setting("BENCH_SIZE"));
  const int group = std::stoi(setting("BENCH_GROUP"));
  ResourceOptions options{.package = tofu_package("hashicorp/random", setting("BENCH_PROVIDER_VERSION"))};
  for (int first = 0; first < size; first += group) {
    std::vector<CustomResource> made;
    for (int i = first; i < std::min(first + group, size); ++i) {
      Map keepers{{"index", std::to_string(i)}};
      if (shape == "chains" && !made.empty()) {
        keepers.set("after", to_value(made.back().output<std::string>("hex")));
      }
      made.push_back(CustomResource(ctx, "random:index:random_id", "id-" + std::to_string(i),
                                    {{"byte_length", 8}, {"keepers", keepers}}, options));
    }
    if (shape == "layers") {
      options.depends_on = {made};
    }
  }
}

void network(Context& ctx) {
  const ResourceOptions aws{.package = tofu_package("hashicorp/aws", setting("BENCH_PROVIDER_VERSION"))};
  const CustomResource vpc(ctx, "aws:index:aws_vpc", "main", {{"cidr_block", "10.0.0.0/16"}}, aws);
  const CustomResource gateway(ctx, "aws:index:aws_internet_gateway", "main", {{"vpc_id", vpc.id()}}, aws);
  const CustomResource table(ctx, "aws:index:aws_route_table", "main", {{"vpc_id", vpc.id()}}, aws);
  const CustomResource route(
      ctx, "aws:index:aws_route", "out",
      {{"route_table_id", table.id()}, {"destination_cidr_block", "0.0.0.0/0"}, {"gateway_id", gateway.id()}}, aws);
  for (const std::string zone : {"0", "1", "2"}) {
    const CustomResource subnet(ctx, "aws:index:aws_subnet", "zone-" + zone,
                                {{"vpc_id", vpc.id()}, {"cidr_block", "10.0." + zone + ".0/24"}}, aws);
    const CustomResource association(ctx, "aws:index:aws_route_table_association", "zone-" + zone,
                                     {{"subnet_id", subnet.id()}, {"route_table_id", table.id()}}, aws);
  }
}

Output<void> program(Context& ctx) {
  const std::string shape = setting("BENCH_SHAPE");
  shape == "aws" ? network(ctx) : ids(ctx, shape);
  co_return;
}

}  // namespace

int main(int argc, char** argv) { return run(argc, argv, program); }
