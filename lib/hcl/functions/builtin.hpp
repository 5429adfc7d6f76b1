#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "hcl/eval/function.hpp"
#include "hcl/functions/library.hpp"

// What the files of this folder declare their functions with.
namespace costack::hcl::functions {

using Run = std::function<Attempt<Value>(const Invocation&)>;
using TypeOf = std::function<Attempt<Type>(Arguments)>;

class Table {
 public:
  /// `name` must outlive the table. The function starts out as `never_null`.
  Function& add(std::string_view name, std::vector<Parameter> parameters, Type returns, Run run);
  Function& add(std::string_view name, std::vector<Parameter> parameters, TypeOf type_of, Run run);
  Function& add(std::string_view name, Function function);
  /// A function from one string to another.
  Function& add_text(std::string_view name, std::function<Attempt<std::string>(std::string_view)> transform);

  /// Takes `core::` too.
  [[nodiscard]] const Function* find(std::string_view name) const;
  [[nodiscard]] std::vector<std::string_view> names() const;

 private:
  std::unordered_map<std::string_view, Function> functions_;
};

void add_conversions(Table& table);
void add_crypto(Table& table, const LibrarySettings& settings);
void add_documents(Table& table);
void add_encodings(Table& table);
void add_files(Table& table, const LibrarySettings& settings);
void add_formats(Table& table);
void add_lists(Table& table);
void add_maps(Table& table);
void add_networks(Table& table);
void add_numbers(Table& table);
void add_patterns(Table& table);
void add_sets(Table& table);
void add_strings(Table& table);
/// Templates call the functions of `table`, which must therefore stay where it is.
void add_templates(Table& table, const LibrarySettings& settings);
void add_tfvars(Table& table);
void add_times(Table& table, const LibrarySettings& settings);
void add_yaml(Table& table);

inline constexpr Accepts with_marks{.marked = true};
inline constexpr Accepts any_state{.null = true, .unknown = true, .dynamic = true};
inline constexpr Accepts everything{.null = true, .unknown = true, .dynamic = true, .marked = true};

[[nodiscard]] Parameter a_string(const char* name, Accepts accepts = {});
[[nodiscard]] Parameter a_number(const char* name, Accepts accepts = {});
[[nodiscard]] Parameter a_value(const char* name, Accepts accepts = {});
[[nodiscard]] Parameter a_list(const char* name, const Type& element = {}, Accepts accepts = {});

/// A problem with one argument. Whatever comes from a value goes in `detail`, never in `message`.
[[nodiscard]] Problem bad(std::size_t argument, std::string message, std::string detail = {});
/// "WANTED is required, not TYPE".
[[nodiscard]] Problem wrong_type(Arguments arguments, std::size_t argument, std::string_view wanted);
/// Ends the evaluation: unlike a problem, `try` does not hide it.
[[noreturn]] void exceed_limit(std::string message);

[[nodiscard]] Attempt<std::int64_t> whole_number(Arguments arguments, std::size_t argument);
/// Whether no argument is unknown at its top, and so the function will run. Then `type_of` need not be exact.
[[nodiscard]] bool will_run(Arguments arguments) noexcept;
/// The origins alone, from every depth: for a result that OpenTofu leaves unmarked.
[[nodiscard]] Marks origins_of(const Value& value);
/// A list or a set. Fails if the elements have no one type, as a dynamic part of `element` allows.
[[nodiscard]] Attempt<Value> collect(Kind kind, std::vector<Value> elements, const Type& element);

}  // namespace costack::hcl::functions
