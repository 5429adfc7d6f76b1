#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <boost/asio/awaitable.hpp>

#include <costack/program/package.hpp>

#include "pulumi/host/job.hpp"
#include "pulumi/host/toolchain.hpp"
#include "pulumi/proto/language.pb.h"

// Which of the SDKs that Pulumi had generated a project uses. Each function throws an `Error`.

namespace costack::pulumi {

/// What such an SDK says of itself, in a file beside its headers.
struct SdkFacts {
  static constexpr std::string_view file_name = "package.json";

  [[nodiscard]] std::string to_json() const;

  std::string name{};
  std::string version{};
  Package plugin{};
};

void describe(const Parameterization& package, proto::RegisterPackageRequest::Parameterization& out);

/// Those on the program's include path. None if the project does not configure, which a run then explains.
boost::asio::awaitable<std::vector<SdkFacts>> sdks_of(Job& job, Toolchain toolchain, proto::ProgramInfo info);

[[nodiscard]] proto::GetRequiredPackagesResponse required_packages(const std::vector<SdkFacts>& sdks);
[[nodiscard]] proto::GetProgramDependenciesResponse program_dependencies(const std::vector<SdkFacts>& sdks);

/// An SDK is headers alone, so its artifact is a copy of them, in a folder called `NAME-VERSION`.
[[nodiscard]] proto::PackResponse pack(const proto::PackRequest& request);

}  // namespace costack::pulumi
