#pragma once

#include <costack/module.hpp>
#include <costack/sdk/resource.hpp>

// What the generated class of an OpenTofu module calls.
namespace costack::sdk {

namespace detail {
[[nodiscard]] Place place_of(const costack::detail::ResultPart& output, const Key& key);
}

[[nodiscard]] Properties variables(Context& context, detail::Given arguments, Where where);

template <class T>
[[nodiscard]] Output<T> module_output(const costack::detail::ResultPart& output, const Key& key, Where where) {
  return detail::part<T>(detail::place_of(output, key), where);
}

}  // namespace costack::sdk
