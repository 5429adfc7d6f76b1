#pragma once

#include <cstdint>
#include <exception>
#include <memory>
#include <source_location>
#include <string>
#include <system_error>

#include <costack/async/detail/compiler.hpp>

namespace costack {

/// What went wrong, by the remedy that it calls for.
enum class Errc {
  failed = 1,        ///< No more is known: the code of an error made from text or from an exception.
  cancelled,         ///< A wait was cancelled, or its runtime destroyed.
  broken_promise,    ///< A promise was dropped unresolved.
  cycle,             ///< Outputs wait for one another.
  misuse,            ///< The program broke a rule of the API.
  invalid_argument,  ///< Input is malformed.
  type_mismatch,     ///< A value does not fit the type asked for.
  not_found,
  limit_exceeded,
  unsupported,
  unavailable,      ///< A peer cannot be reached, or went away.
  resource_failed,  ///< The engine could not create, update or read a resource.
  unclean,          ///< Code that could have registered a resource was cut short.
};

[[nodiscard]] std::error_code make_error_code(Errc code) noexcept;

}  // namespace costack

template <>
struct std::is_error_code_enum<costack::Errc> : std::true_type {};

namespace costack {

/// The one error type: a code, a message, the place where it arose and an optional cause.
/// Immutable, cheap to copy, safe to share between threads, and throwable.
class Error : public std::exception {
 public:
  explicit Error(std::string message, std::source_location where = std::source_location::current());
  Error(std::error_code code, std::string message, std::source_location where = std::source_location::current());

  /// An error whose author vouches that its message holds no secret, so it is never redacted.
  [[nodiscard]] static Error disclosed(std::error_code code, std::string message,
                                       std::source_location where = std::source_location::current());

  /// The exception being handled, as an error. Keeps the code of a system error and the chain of a nested one.
  [[nodiscard]] static Error from_current_exception(std::source_location where = std::source_location::current());

  [[nodiscard]] std::error_code code() const noexcept;
  /// This link's message alone.
  [[nodiscard]] const std::string& message() const noexcept;
  [[nodiscard]] std::source_location where() const noexcept;
  /// The next link, or null.
  [[nodiscard]] const Error* cause() const noexcept;
  /// Every link's message, outermost first, joined by ": ".
  [[nodiscard]] const char* what() const noexcept override;
  /// `what()`, followed by the file and line of each link.
  [[nodiscard]] std::string describe() const;

  /// A new error with the same code that has this one as its cause.
  [[nodiscard]] Error context(std::string message, std::source_location where = std::source_location::current()) const;
  /// The same, for a message that holds no secret.
  [[nodiscard]] Error disclosed_context(std::string message,
                                        std::source_location where = std::source_location::current()) const;

  /// This error with the message of each link withheld, unless it is disclosed.
  [[nodiscard]] Error redacted() const;
  /// This error with every link disclosed.
  [[nodiscard]] Error vouched() const;

  /// Equal for copies of one error, and for their redacted and vouched forms.
  [[nodiscard]] std::uint64_t identity() const noexcept;

 private:
  struct Link;
  explicit Error(std::shared_ptr<const Link> link) noexcept;
  [[nodiscard]] Error published(bool withhold) const;

  std::shared_ptr<const Link> link_;
};

/// "file:line".
[[nodiscard]] std::string to_string(std::source_location where);

}  // namespace costack
