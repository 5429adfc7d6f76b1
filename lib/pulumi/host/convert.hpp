#pragma once

#include "pulumi/host/toolchain.hpp"
#include "pulumi/proto/language.pb.h"

// From PCL to C++, for `pulumi import` and `pulumi convert`. Both block. A fault in the PCL is a diagnostic, after
// which nothing is written; any other throws an `Error`.

namespace costack::pulumi {

[[nodiscard]] proto::GenerateProgramResponse convert_program(const proto::GenerateProgramRequest& request);

[[nodiscard]] proto::GenerateProjectResponse convert_project(const Toolchain& toolchain,
                                                             const proto::GenerateProjectRequest& request);

}  // namespace costack::pulumi
