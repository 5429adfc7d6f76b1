#include <costack/value/rewrite.hpp>

namespace costack {
namespace {

template <class Visitor>
void for_each_child(const Value& value, Visitor visitor) {
  if (value.is_array()) {
    for (const Value& item : value.as_array()) {
      visitor(item);
    }
  } else if (value.is_object()) {
    for (const auto& [key, element] : value.as_object()) {
      visitor(element);
    }
  } else if (value.is_secret()) {
    visitor(value.as_secret());
  } else if (value.is_output() && value.as_output().value) {
    visitor(*value.as_output().value);
  } else if (value.is_resource() && !value.as_resource().id.is_null()) {
    visitor(value.as_resource().id);
  }
}

// `value` with as many other children as `for_each_child` visits.
Value with_children(const Value& value, Array children) {
  if (value.is_array()) {
    return children;
  }
  if (value.is_object()) {
    Map::Entries entries;
    entries.reserve(children.size());
    for (const auto& [key, old] : value.as_object()) {
      entries.emplace_back(key, std::move(children[entries.size()]));
    }
    return Map(std::move(entries));
  }
  if (value.is_secret()) {
    return Value::secret(std::move(children.front()));
  }
  if (value.is_output()) {
    return Value::output({std::move(children.front()), value.as_output().secret, value.as_output().dependencies});
  }
  ResourceReference reference = value.as_resource();
  reference.id = std::move(children.front());
  return reference;
}

Value rename_keys(const Map& object, const KeyReplacer& replacer) {
  Map::Entries entries(object.begin(), object.end());
  for (auto& [key, element] : entries) {
    if (std::optional<std::string> replacement = replacer(key)) {
      key = std::move(*replacement);
    }
  }
  Map renamed(std::move(entries));
  if (renamed.size() != object.size()) {
    throw Error::disclosed(Errc::invalid_argument, "the key replacer gave two keys of one object the same name");
  }
  return renamed;
}

Value replace_or_throw(const Value& value, const Replacers& replacers) {
  if (std::optional<Value> replacement = replacers.value ? replacers.value(value) : std::nullopt) {
    return std::move(*replacement);
  }
  Value result = map_children(value, [&replacers](const Value& child) { return replace_or_throw(child, replacers); });
  return replacers.key && result.is_object() ? rename_keys(result.as_object(), replacers.key) : result;
}

}  // namespace

void walk(const Value& value, const std::function<bool(const Value&)>& visitor) {
  if (visitor(value)) {
    for_each_child(value, [&visitor](const Value& child) { walk(child, visitor); });
  }
}

Value map_children(const Value& value, const std::function<Value(const Value&)>& change) {
  // Stays empty until a child changes, so that an untouched subtree costs no allocation.
  Array children;
  std::size_t index = 0;
  for_each_child(value, [&](const Value& child) {
    Value changed = change(child);
    if (!changed.same_as(child)) {
      if (children.empty()) {
        for_each_child(value, [&children](const Value& original) { children.push_back(original); });
      }
      children[index] = std::move(changed);
    }
    ++index;
  });
  return children.empty() ? value : with_children(value, std::move(children));
}

Value rewrite_top_down(const Value& value, const ValueReplacer& replacer) {
  if (std::optional<Value> replacement = replacer(value)) {
    return std::move(*replacement);
  }
  return map_children(value, [&replacer](const Value& child) { return rewrite_top_down(child, replacer); });
}

Value rewrite_bottom_up(const Value& value, const ValueReplacer& replacer) {
  Value rewritten = map_children(value, [&replacer](const Value& child) { return rewrite_bottom_up(child, replacer); });
  return replacer(rewritten).value_or(rewritten);
}

Value strip_wrappers(const Value& value) {
  if (!value.contains_secrets() && !value.contains_outputs()) {
    return value;
  }
  return value.is_unknown() ? Value::computed() : map_children(value.unwrapped(), strip_wrappers);
}

Result<Value> replace(const Value& value, const Replacers& replacers) {
  try {
    return replacers.key || replacers.value ? replace_or_throw(value, replacers) : value;
  } catch (const Error& error) {
    return error;
  }
}

}  // namespace costack
