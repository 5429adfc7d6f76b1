#pragma once

#include <optional>
#include <string>
#include <vector>

#include <costack/program/context.hpp>

namespace costack::differential {

/// Names a resource throughout a history, whatever it is called. 0 is none.
using Key = int;

/// One resource. It refers only to those before it.
struct Spec {
  enum class Kind { thing, component, provider, read };
  /// A name and a parent that it had.
  struct Former {
    std::string name;
    Key parent = 0;
  };

  Kind kind = Kind::thing;
  Key key = 0;
  std::string name{};
  Key parent = 0;
  std::vector<Former> aliases{};

  int value = 0;   ///< Changes in place.
  int shape = 0;   ///< Forces a replacement. It is a provider's region.
  Key link = 0;    ///< Whose id is an input that changes in place.
  Key anchor = 0;  ///< Whose id is an input that forces a replacement.

  Key after = 0;
  Key provider = 0;
  Key deleted_with = 0;
  Key replace_with = 0;
  int trigger = 0;
  bool delete_first = false;
  bool protect = false;
  bool retain = false;
  bool ignores_value = false;
  bool replaced_by_value = false;
  bool imported = false;

  /// What the ids of its objects start with.
  [[nodiscard]] std::string label() const { return "r" + std::to_string(key); }
  /// The object that it imports or reads.
  [[nodiscard]] std::string found_id() const { return label() + "-0"; }
  [[nodiscard]] Map plain_inputs() const;
};

struct Model {
  std::vector<Spec> specs{};
  Map config{};  ///< The default provider's.

  /// Null if there is none.
  [[nodiscard]] const Spec* find(Key key) const;
  [[nodiscard]] Program program() const;
  /// A line for each resource.
  [[nodiscard]] std::string describe() const;
};

}  // namespace costack::differential
