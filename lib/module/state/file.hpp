#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include <costack/value/value.hpp>

#include "module/config/address.hpp"

// OpenTofu's state file, version 4. What is refused throws an `Error` that gives the place in the JSON and no value.

namespace costack::module {

/// Which state a file is of, and how recent it is.
struct StateIdentity {
  std::string lineage{};
  std::int64_t serial = 0;
  /// It is as costack wrote it. OpenTofu drops this mark whenever it writes.
  bool exported = false;
};

/// `module.a.provider["registry.opentofu.org/hashicorp/aws"].east["key"]`.
struct ProviderAddress {
  ModuleAddress module{};
  ProviderSource source{};
  std::string alias{};
  InstanceKey key{};

  [[nodiscard]] static ProviderAddress parse(std::string_view text);
  [[nodiscard]] std::string to_string() const;
};

struct PathStep {
  Value key{};  ///< A string or a number. For an element of a set, the element.
  bool is_attribute = false;
};

using AttributePath = std::vector<PathStep>;

/// An object of a managed resource.
struct StateObject {
  ResourceAddress address{};
  ProviderAddress provider{};
  std::int64_t schema_version = 0;
  Value attributes{};
  std::string private_bytes{};
  std::vector<AttributePath> sensitive{};
  std::vector<std::string> dependencies{};  ///< Addresses without any keys.
  std::string deposed{};                    ///< Its key, if it has been replaced and is yet to be deleted.
  bool tainted = false;
  bool create_before_destroy = false;
};

struct StateOutput {
  Value value{};
  Value type{};
  bool sensitive = false;
  std::string deprecated{};
};

/// Data sources and the results of checks are left out: each plan makes them anew.
struct StateFile {
  StateIdentity identity{};
  std::vector<StateObject> objects{};
  std::map<std::string, StateOutput> outputs{};
};

/// Whether the document is OpenTofu's or Terraform's, of any version and encrypted or not.
[[nodiscard]] bool is_state_file(const Value& json);
/// An encrypted file has one too.
[[nodiscard]] StateIdentity read_identity(const Value& json);
[[nodiscard]] StateFile read_state_file(const Value& json);
[[nodiscard]] std::string write_state_file(StateFile file);

/// The address of the block: `module.a.aws_vpc.this`.
[[nodiscard]] std::string without_keys(ResourceAddress address);

}  // namespace costack::module
