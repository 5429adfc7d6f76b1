#include <algorithm>
#include <map>

#include "hcl/eval/evaluator.hpp"
#include "hcl/eval/infer.hpp"
#include "hcl/value/convert.hpp"

namespace costack::hcl {

/// What the turns of a `for` have given so far.
struct Evaluator::Gathered {
  std::vector<Value> keys{};  ///< Empty for a tuple.
  std::vector<Value> values{};
  Marks marks{};
  std::size_t first_fault = 0;
  std::size_t weight = 0;
  bool certain = true;  ///< Whether it is known which elements the result has, and under which keys.
};

namespace {

/// Binds a loop's names for as long as it lives.
class Turn {
 public:
  using Bound = std::vector<std::pair<std::string_view, Value>>;

  Turn(Bound& bound, const For& loop, Value key, Value value) : bound_(bound), before_(bound.size()) {
    if (!loop.key_name.empty()) {
      bound.emplace_back(loop.key_name, std::move(key));
    }
    bound.emplace_back(loop.value_name, std::move(value));
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { bound_.resize(before_); }

 private:
  Bound& bound_;
  std::size_t before_;
};

Value grouped(std::span<const Value> keys, std::span<Value> values) {
  std::map<Text, std::vector<Value>, std::less<>> groups;
  for (std::size_t i = 0; i < keys.size(); ++i) {
    groups[keys[i].as_text()].push_back(std::move(values[i]));
  }
  std::vector<Entry> entries;
  entries.reserve(groups.size());
  for (auto& [key, members] : groups) {
    entries.push_back({key, Value::tuple(std::move(members))});
  }
  return Value::object(std::move(entries));
}

/// There must be one.
Value repeated_key(std::vector<Value> keys) {
  std::ranges::sort(keys, {}, &Value::as_string);
  const auto repeat = std::ranges::adjacent_find(keys, {}, &Value::as_string);
  const auto same = std::ranges::equal_range(keys, repeat->as_string(), {}, &Value::as_string);
  const auto secret = std::ranges::find_if(same, &Value::is_concealed);
  return secret == same.end() ? *repeat : *secret;
}

Value key_of_any(const Value& collection, const Value& element) {
  if (collection.is(Kind::set) || collection.is(Kind::dynamic)) {
    return element;
  }
  return Value::unknown(is_mapping(collection.kind()) ? Type::string() : Type::number());
}

}  // namespace

Value Evaluator::form(const For& loop, const Range& /*range*/) {
  const Value collection = value_of(*loop.collection);
  if (collection.is_null() || is_primitive(collection.kind())) {
    return fail(loop.collection->range,
                "cannot loop over " + (collection.is_null() ? "null" : "a " + collection.type().describe()));
  }
  if (collection.is(Kind::dynamic) && !inferring_) {
    return Value::unknown().marked(origins_of(collection.marks()));
  }
  const Nested hidden(concealing_, collection.is_concealed());
  Gathered gathered{.marks = collection.marks(), .first_fault = faults_.size(), .certain = collection.is_known()};

  if (loop.condition && inferring_) {
    ++doubts_;
  } else if (loop.condition) {
    // A condition that is wrong for any element is an error even if there is none.
    take_turn(gathered.first_fault);
    const Turn turn(bound_, loop, Value::unknown(), Value::unknown());
    const Operand test = operand(*loop.condition);
    if (!require(test.value, Type::boolean(), "the condition", loop.condition->range) || test.failed()) {
      return Value::unknown();
    }
    gathered.marks |= collection.is_known() ? Marks() : test.value.marks();
  }

  if (inferring_ && collection.is_unknown()) {
    for (const Value& element : elements_of(collection)) {
      gather(loop, key_of_any(collection, element), element, gathered);
    }
  }
  for (std::size_t i = 0; i < collection.size(); ++i) {
    gather(loop, loop.key_name.empty() ? Value() : collection.key_at(i), collection.elements()[i], gathered);
  }
  if (!gathered.certain) {
    gathered.marks |= origins_of(collection.deep_marks());
  }
  return assemble(loop, std::move(gathered));
}

bool Evaluator::is_included(const For& loop, Gathered& gathered) {
  const Value test = value_of(*loop.condition);
  gathered.marks |= test.marks();
  const std::optional<Value> truth =
      test.is_unknown() && !loop.key ? test : require(test, Type::boolean(), "the condition", loop.condition->range);
  if (truth && truth->is_known()) {
    return truth->as_bool();
  }
  gathered.certain = false;
  return inferring_;
}

void Evaluator::gather(const For& loop, Value key, Value value, Gathered& gathered) {
  take_turn(gathered.first_fault);
  const Turn turn(bound_, loop, std::move(key), std::move(value));
  if (loop.condition && !is_included(loop, gathered)) {
    return;
  }
  if (loop.key) {
    const Value given = value_of(*loop.key);
    gathered.marks |= given.marks();
    std::optional<Value> name = given.is_unknown() ? given : require(given, Type::string(), "the key", loop.key->range);
    if (name && name->is_known()) {
      gathered.weight += gathered.keys.emplace_back(std::move(*name)).weight();
    } else {
      gathered.certain = false;
      if (!inferring_) {
        return;
      }
    }
  }
  check_weight(gathered.weight += gathered.values.emplace_back(value_of(*loop.value)).weight());
}

Value Evaluator::assemble(const For& loop, Gathered gathered) {
  std::vector<Value>& values = gathered.values;
  if (!gathered.certain && inferring_) {
    Union all;
    for (const Value& value : values) {
      all.add(value);
    }
    return loop.group ? Union().add(all.collection(Kind::list)).collection(Kind::map)
                      : all.collection(loop.key ? Kind::map : Kind::list);
  }

  Value result;
  if (loop.key && !loop.group) {
    std::vector<Entry> entries;
    entries.reserve(values.size());
    // Backwards, so that the first of equal keys stays.
    for (std::size_t i = values.size(); i-- > 0;) {
      entries.push_back({gathered.keys[i].as_text(), values[i]});
    }
    result = Value::object(std::move(entries));
    if (result.size() < values.size()) {
      const Value key = repeated_key(std::move(gathered.keys));
      fail(loop.key->range,
           "two elements give the " +
               (concealing_ > 0 || key.is_concealed() ? "same key" : "key " + quote(key.as_string())),
           "To group the values that share a key, write ... after the value.");
    }
  } else {
    result = loop.key ? grouped(gathered.keys, values) : Value::tuple(std::move(values));
  }
  return gathered.certain ? std::move(result).marked(gathered.marks)
                          : Value::unknown().marked(gathered.marks | origins_of(result.deep_marks()));
}

}  // namespace costack::hcl
