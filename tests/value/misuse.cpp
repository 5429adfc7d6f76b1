// Must not compile. Each test looks for one of the messages.
#include <map>
#include <vector>

#include <costack/value/codec.hpp>

struct Opaque {};

void misuse() {
  (void)costack::to_value(std::vector<Opaque>());
  (void)costack::from_value<Opaque>({});
  (void)costack::to_value(std::map<int, int>());
}
