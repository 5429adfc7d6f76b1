#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <string>

#include <catch2/catch.hpp>

#include <costack/value/json.hpp>

#include "schema/pulumi_json.hpp"

namespace costack::schema::testing {

namespace fs = std::filesystem;
using Catch::Contains;
using Catch::StartsWith;
using Loaded = std::shared_ptr<const Package>;
using Types = std::map<std::string, std::string>;

/// The package `p`, with these members beside its name and version.
inline std::string schema_with(const std::string& members) {
  return R"({"name": "p", "version": "1.0.0", )" + members + "}";
}

inline Loaded load(const std::string& members, const PackageLoader& loader = {}) {
  return load_pulumi_json(schema_with(members), loader).value();
}

inline std::string refusal(const Result<Loaded>& result) {
  REQUIRE(result.has_error());
  return result.error().what();
}

template <class T>
const T& found(const T* pointer) {
  REQUIRE(pointer != nullptr);
  return *pointer;
}

inline const Property& at(const Properties& properties, const char* name) {
  INFO(name);
  return found(find_property(properties, name));
}

inline Types types_of(const Properties& properties) {
  Types types;
  for (const Property& property : properties) {
    types.emplace(property.name, to_string(*property.type));
  }
  return types;
}

/// Fails the test unless the package keeps every promise of the model.
void check_invariants(const Package& package);
/// All that the model says, as text.
[[nodiscard]] std::string dump(const Package& package);

struct Folder {
  Folder() {
    std::string name = fs::temp_directory_path() / "costack-schema-XXXXXX";
    REQUIRE(::mkdtemp(name.data()) != nullptr);
    path = name;
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;
  ~Folder() { fs::remove_all(path); }

  fs::path write(const std::string& name, const std::string& text) const {  // NOLINT(modernize-use-nodiscard)
    std::ofstream(path / name, std::ios::binary) << text;
    return path / name;
  }

  fs::path path;
};

}  // namespace costack::schema::testing
