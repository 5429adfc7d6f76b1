#include "value/secrecy.hpp"

#include <utility>

namespace costack {

Map with_secrets_of(const Map& source, Map outputs, bool trusted) {
  for (const auto& [key, marked] : source) {
    const Value* output = marked.contains_secrets() ? outputs.find(key) : nullptr;
    if (output == nullptr || output->is_null() || output->is_concealed() || (trusted && output->contains_secrets()) ||
        *output == marked) {
      continue;
    }
    outputs.set(key, marked.is_object() && output->is_object()
                         ? Value(with_secrets_of(marked.as_object(), output->as_object()))
                         : Value::secret(*output));
  }
  return outputs;
}

Map all_secret(Map properties) {
  Map::Entries entries = std::move(properties).take();
  for (auto& [key, value] : entries) {
    value = Value::secret(std::move(value));
  }
  return Map(std::move(entries));
}

}  // namespace costack
