#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>

#include <boost/system/system_error.hpp>
#include <fmt/core.h>

#include <costack/async/error.hpp>

namespace costack {
namespace {

class Category final : public std::error_category {
 public:
  [[nodiscard]] const char* name() const noexcept override { return "costack"; }

  [[nodiscard]] std::string message(int code) const override {
    switch (static_cast<Errc>(code)) {
      case Errc::failed:
        return "failed";
      case Errc::cancelled:
        return "cancelled";
      case Errc::broken_promise:
        return "broken promise";
      case Errc::cycle:
        return "cycle";
      case Errc::misuse:
        return "misuse";
      case Errc::invalid_argument:
        return "invalid argument";
      case Errc::type_mismatch:
        return "type mismatch";
      case Errc::not_found:
        return "not found";
      case Errc::limit_exceeded:
        return "limit exceeded";
      case Errc::unsupported:
        return "unsupported";
      case Errc::unavailable:
        return "unavailable";
      case Errc::resource_failed:
        return "resource failed";
      case Errc::unclean:
        return "unclean run";
    }
    return "unknown error";
  }
};

std::uint64_t next_identity() noexcept {
  static std::atomic<std::uint64_t> count{0};
  return count.fetch_add(1, std::memory_order_relaxed);
}

}  // namespace

std::error_code make_error_code(Errc code) noexcept {
  static const Category category;
  return {static_cast<int>(code), category};
}

struct Error::Link {
  Link(std::error_code link_code, std::string text, std::source_location place, bool is_disclosed,
       std::optional<Error> next = std::nullopt, std::uint64_t id = next_identity())
      : code(link_code),
        message(std::move(text)),
        chain(next ? message + ": " + next->what() : std::string()),
        where(place),
        cause(std::move(next)),
        identity(id),
        disclosed(is_disclosed) {}

  std::error_code code;
  std::string message;
  std::string chain;
  std::source_location where;
  std::optional<Error> cause;
  std::uint64_t identity;
  bool disclosed;
};

Error::Error(std::shared_ptr<const Link> link) noexcept : link_(std::move(link)) {}

Error::Error(std::string message, std::source_location where) : Error(Errc::failed, std::move(message), where) {}

Error::Error(std::error_code code, std::string message, std::source_location where)
    : link_(std::make_shared<Link>(code, std::move(message), where, false)) {}

Error Error::disclosed(std::error_code code, std::string message, std::source_location where) {
  return Error(std::make_shared<Link>(code, std::move(message), where, true));
}

Error Error::from_current_exception(std::source_location where) {
  const auto convert = [where](const std::exception& thrown, std::error_code code) {
    std::optional<Error> cause;
    try {
      std::rethrow_if_nested(thrown);
    } catch (...) {
      cause = from_current_exception(where);
    }
    return Error(std::make_shared<Link>(code, thrown.what(), where, false, std::move(cause)));
  };
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const boost::system::system_error& thrown) {
    return convert(thrown, thrown.code());
  } catch (const std::system_error& thrown) {
    return convert(thrown, thrown.code());
  } catch (const std::exception& thrown) {
    return convert(thrown, Errc::failed);
  } catch (...) {
    return disclosed(Errc::failed, "an exception that is no std::exception was thrown", where);
  }
}

std::error_code Error::code() const noexcept { return link_->code; }

const std::string& Error::message() const noexcept { return link_->message; }

std::source_location Error::where() const noexcept { return link_->where; }

const Error* Error::cause() const noexcept { return link_->cause ? &*link_->cause : nullptr; }

const char* Error::what() const noexcept { return (link_->cause ? link_->chain : link_->message).c_str(); }

std::string Error::describe() const {
  std::string text = what();
  std::string previous;
  for (const Error* link = this; link != nullptr; link = link->cause()) {
    std::string place = to_string(link->where());
    if (link->where().line() != 0 && place != previous) {
      text += "\n  at " + place;
    }
    previous = std::move(place);
  }
  return text;
}

Error Error::context(std::string message, std::source_location where) const {
  return Error(std::make_shared<Link>(code(), std::move(message), where, false, *this));
}

Error Error::disclosed_context(std::string message, std::source_location where) const {
  return Error(std::make_shared<Link>(code(), std::move(message), where, true, *this));
}

Error Error::redacted() const { return published(true); }

Error Error::vouched() const { return published(false); }

Error Error::published(bool withhold) const {
  std::optional<Error> next;
  if (cause() != nullptr) {
    next = cause()->published(withhold);
  }
  if (link_->disclosed && (!next || next->link_ == cause()->link_)) {
    return *this;
  }
  std::string text =
      withhold && !link_->disclosed ? "[redacted: the code that raised this error had read a secret]" : link_->message;
  return Error(std::make_shared<Link>(code(), std::move(text), where(), true, std::move(next), link_->identity));
}

std::uint64_t Error::identity() const noexcept { return link_->identity; }

std::string to_string(std::source_location where) { return fmt::format("{}:{}", where.file_name(), where.line()); }

}  // namespace costack
