#pragma once

#include <algorithm>

#include <costack/program.hpp>
#include <costack/stack.hpp>
#include <costack/tofu_package.hpp>

#include "aws/emulator.hpp"

namespace costack::testing {

using Lines = std::vector<std::string>;

/// Such as `update main`, sorted.
inline Lines summary(const std::vector<Step>& steps) {
  Lines lines;
  for (const Step& step : steps) {
    lines.push_back(std::string(to_string(step.action)) + " " + std::string(step.urn.name()));
  }
  std::ranges::sort(lines);
  return lines;
}

/// A line such as `main tags.team: "a" -> "b"` for each.
inline std::string differences(const std::vector<Step>& steps) {
  std::string text;
  for (const Step& step : steps) {
    for (const Difference& difference : step.differences) {
      text += std::string(step.urn.name()) + " " + difference.path.to_string() + ": " +
              difference.before.value_or(Value()).to_string() + " -> " +
              difference.after.value_or(Value()).to_string() + "\n";
    }
  }
  return text;
}

struct Cloud : Scratch {
  Cloud() { ::setenv("XDG_CACHE_HOME", folder.c_str(), 1); }

  /// Calls `start` with a completion handler, and waits for its result.
  template <class T, class Start>
  T finish(Start start) {
    std::optional<Result<T>> end;
    start([&end](Result<T> result) { end = std::move(result); });
    while (!end) {
      io.run_one();
    }
    return std::move(*end).value();
  }

  Plan preview() {
    return finish<Plan>([this](auto done) { stack.async_preview(program(), done); });
  }
  Summary up() {
    return finish<Summary>([this](auto done) { stack.async_up(program(), done); });
  }
  Summary destroy() {
    return finish<Summary>([this](auto done) { stack.async_destroy(done); });
  }

  void check_that_a_preview_is_clean() {
    const Plan plan = preview();
    INFO(differences(plan.drift) << differences(plan.steps));
    CHECK(summary(plan.drift) == Lines());
    CHECK(summary(plan.steps) == Lines());
  }

  Program program() {
    return [this](Context& ctx) -> Output<void> {
      const ResourceOptions package{.package = tofu_package("hashicorp/aws", "6.46.0", peer("aws"))};
      Map endpoints;
      for (const char* service : {"ec2", "iam", "s3", "s3control", "sqs", "sts"}) {
        endpoints.set(service, moto.url());
      }
      ResourceOptions aws = package;
      aws.provider = ProviderResource(ctx, "aws", "moto",
                                      {{"endpoints", array_of(endpoints)},
                                       {"http_proxy", moto.url()},
                                       {"https_proxy", moto.url()},
                                       {"max_retries", 2},
                                       {"region", "us-east-1"},
                                       {"s3_use_path_style", true},
                                       {"skip_metadata_api_check", true}},
                                      package);
      declare(ctx, aws);
      co_return;
    };
  }

  /// The bucket's tags are asked of a host made from the account's id. No other name may come up.
  void check_that_nothing_went_elsewhere() const {
    const std::regex proxied(R"((CONNECT |[A-Z]+ http://)(?!(123456789012\.)?127\.0\.0\.1:)\S*)");
    std::smatch found;
    const bool elsewhere = std::regex_search(moto.log(), found, proxied);
    INFO(found.str());
    CHECK_FALSE(elsewhere);
  }

  std::function<void(Context&, const ResourceOptions&)> declare;
  asio::io_context io;
  Emulator moto{io};
  Stack stack{io.get_executor(),
              {.project = "aws",
               .name = "test",
               .state_dir = folder / "state",
               .key_file = folder / "key",
               .environment = moto.environment()}};
};

inline const Map nothing = object(R"({"buckets": {}, "queues": {}, "vpcs": {}})");

}  // namespace costack::testing
