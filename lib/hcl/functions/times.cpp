#include "hcl/functions/times.hpp"

#include <algorithm>
#include <array>
#include <chrono>

#include <fmt/core.h>

#include "hcl/functions/builtin.hpp"

namespace costack::hcl::functions {
namespace {

namespace chrono = std::chrono;

struct Time {
  chrono::sys_seconds instant{};
  chrono::nanoseconds fraction{};
  chrono::minutes offset{};  // Of its zone.
};

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  [[nodiscard]] bool at_end() const { return rest_.empty(); }
  [[nodiscard]] bool succeeded() const { return valid_ && at_end(); }
  void require(bool condition) { valid_ = valid_ && condition; }

  bool take(std::string_view token) {
    const bool found = rest_.starts_with(token);
    rest_.remove_prefix(found ? token.size() : 0);
    return found;
  }

  std::string_view digits(std::size_t most = SIZE_MAX) {
    const std::string_view taken = rest_.substr(0, std::min(most, rest_.find_first_not_of("0123456789")));
    rest_.remove_prefix(taken.size());
    return taken;
  }

  // A number after `separator`.
  int field(std::string_view separator, std::size_t fewest_digits, std::size_t most_digits, int highest) {
    require(take(separator));
    const std::string_view text = digits(most_digits);
    int number = 0;
    for (const char digit : text) {
      number = number * 10 + (digit - '0');
    }
    require(text.size() >= fewest_digits && number <= highest);
    return number;
  }

 private:
  std::string_view rest_;
  bool valid_ = true;
};

enum class Dialect {
  strict,  // RFC 3339.
  loose,   // Also an hour of one digit, a decimal comma, and an offset of 24 hours or 60 minutes.
  yaml,    // Also any field of one digit, a date alone, a small `t`, or spaces and no zone.
};

std::optional<Time> read_time(std::string_view text, Dialect dialect) {
  const bool strict = dialect == Dialect::strict;
  const bool yaml = dialect == Dialect::yaml;
  const std::size_t fewest = yaml ? 1 : 2;
  Scanner in(text);
  const chrono::year_month_day date{chrono::year(in.field("", 4, 4, 9999)), chrono::month(in.field("-", fewest, 2, 12)),
                                    chrono::day(in.field("-", fewest, 2, 31))};
  if (!date.ok()) {
    return std::nullopt;
  }
  Time time{.instant = chrono::sys_days(date)};
  if (!yaml || !in.at_end()) {
    bool zoned = true;
    while (yaml && in.take(" ")) {
      zoned = false;
    }
    in.require(!zoned || in.take("T") || (yaml && in.take("t")));
    time.instant += chrono::hours(in.field("", strict ? 2 : 1, 2, 23));
    time.instant += chrono::minutes(in.field(":", fewest, 2, 59));
    time.instant += chrono::seconds(in.field(":", fewest, 2, 59));
    if (in.take(".") || (!strict && in.take(","))) {
      std::string digits(in.digits());
      in.require(!digits.empty());
      digits.resize(9, '0');
      time.fraction = chrono::nanoseconds(std::stol(digits));
    }
    if (zoned && !in.take("Z")) {
      const bool west = in.take("-");
      time.offset = chrono::hours(in.field(west ? "" : "+", 2, 2, strict ? 23 : 24));
      time.offset += chrono::minutes(in.field(":", 2, 2, strict ? 59 : 60));
      time.offset *= west ? -1 : 1;
    }
  }
  time.instant -= time.offset;
  return in.succeeded() ? std::optional(time) : std::nullopt;
}

Attempt<Time> time_argument(const Invocation& call, std::size_t argument, Dialect dialect) {
  if (const std::optional<Time> time = read_time(call[argument].as_string(), dialect)) {
    return *time;
  }
  return bad(argument, "a timestamp such as 2024-01-31T23:59:00Z is required",
             "this is " + quote(call[argument].as_string()));
}

// Such as `-1h30m` or `1.5s`, within 64 bits of nanoseconds.
std::optional<chrono::nanoseconds> read_duration(std::string_view text) {
  using Unit = std::pair<std::string_view, std::uint64_t>;
  static constexpr std::array<Unit, 8> units{{{"ns", 1},
                                              {"us", 1'000},
                                              {"\u00b5s", 1'000},
                                              {"\u03bcs", 1'000},
                                              {"ms", 1'000'000},
                                              {"s", 1'000'000'000},
                                              {"m", 60'000'000'000},
                                              {"h", 3'600'000'000'000}}};
  const bool negative = text.starts_with('-');
  text.remove_prefix(negative || text.starts_with('+') ? 1 : 0);
  const std::uint64_t most = std::uint64_t{INT64_MAX} + (negative ? 1 : 0);
  std::uint64_t total = 0;
  for (Scanner in(text); text != "0" && (text.empty() || !in.at_end());) {
    const std::string whole(in.digits());
    const std::string fraction(in.take(".") ? in.digits().substr(0, 18) : "");
    const auto unit = std::ranges::find_if(units, [&](const Unit& each) { return in.take(each.first); });
    const std::uint64_t count = std::strtoull(whole.c_str(), nullptr, 10);
    if ((whole.empty() && fraction.empty()) || unit == units.end() || count > (most - total) / unit->second) {
      return std::nullopt;
    }
    const double per_digit = static_cast<double>(unit->second) / std::stod("1e" + std::to_string(fraction.size()));
    total += count * unit->second + static_cast<std::uint64_t>(std::stod("0" + fraction) * per_digit);
    if (total > most) {
      return std::nullopt;
    }
  }
  return chrono::nanoseconds(static_cast<std::int64_t>(negative ? -total : total));
}

// What `count` times `letter` stands for in a format of dates, if anything.
std::optional<std::string> time_field(const Time& time, char letter, std::size_t count) {
  static constexpr std::array<std::string_view, 12> months{"January",   "February", "March",    "April",
                                                           "May",       "June",     "July",     "August",
                                                           "September", "October",  "November", "December"};
  static constexpr std::array<std::string_view, 7> weekdays{"Sunday",   "Monday", "Tuesday", "Wednesday",
                                                            "Thursday", "Friday", "Saturday"};
  const auto day = chrono::floor<chrono::days>(time.instant + time.offset);
  const chrono::year_month_day date(day);
  const chrono::hh_mm_ss clock(time.instant + time.offset - day);
  const auto only_if = [](bool valid, std::string_view text) {
    return valid ? std::optional<std::string>(text) : std::nullopt;
  };
  const auto number = [&](std::int64_t value) { return only_if(count <= 2, fmt::format("{:0{}}", value, count)); };
  const auto name = [&](std::string_view full) {
    return only_if(count == 3 || count == 4, count == 3 ? full.substr(0, 3) : full);
  };
  const int year = static_cast<int>(date.year());
  const std::int64_t hour = clock.hours().count();
  const std::int64_t offset = time.offset.count();
  switch (letter) {
    case 'Y':
      return count == 2 ? number(year % 100) : only_if(count == 4, fmt::format("{:0{}}", year, year < 0 ? 5 : 4));
    case 'M':
      return count <= 2 ? number(unsigned(date.month())) : name(months[unsigned(date.month()) - 1]);
    case 'D':
      return number(unsigned(date.day()));
    case 'E':
      return name(weekdays[chrono::weekday(day).c_encoding()]);
    case 'h':
      return number(hour);
    case 'H':
      return number((hour + 11) % 12 + 1);
    case 'A':
      return only_if(count == 2, hour < 12 ? "AM" : "PM");
    case 'a':
      return only_if(count == 2, hour < 12 ? "am" : "pm");
    case 'm':
      return number(clock.minutes().count());
    case 's':
      return number(clock.seconds().count());
    case 'Z':
      if (offset == 0 && (count == 1 || count == 3)) {
        return count == 1 ? "Z" : "UTC";
      }
      return only_if(count != 2 && count <= 5,
                     fmt::format("{}{:02}{}{:02}", offset < 0 ? '-' : '+', std::abs(offset) / 60,
                                 count == 1 || count == 5 ? ":" : "", std::abs(offset) % 60));
    default:
      return std::nullopt;
  }
}

Attempt<std::string> format_time(const Time& time, std::string_view format) {
  std::string out;
  bool quoted = false;
  while (!format.empty()) {
    const char first = format[0];
    std::size_t size = 1;
    if (format.starts_with("''")) {
      out += first;
      size = 2;
    } else if (first == '\'') {
      quoted = !quoted;
    } else if (quoted || (first | 0x20) < 'a' || (first | 0x20) > 'z') {
      out += first;
    } else {
      size = std::min(format.find_first_not_of(first), format.size());
      const std::optional<std::string> field = time_field(time, first, size);
      if (!field) {
        return bad(0, "the format has letters that stand for nothing; put plain text in single quotes",
                   quote(format.substr(0, size)));
      }
      out += *field;
    }
    format.remove_prefix(size);
  }
  if (quoted) {
    return bad(0, "a quote in the format is not closed");
  }
  return out;
}

std::string rfc3339(const Time& time) { return format_time(time, "YYYY-MM-DD'T'hh:mm:ssZ").value(); }

Value timestamp_of(std::optional<chrono::system_clock::time_point> instant) {
  return instant ? Value::string(rfc3339({chrono::floor<chrono::seconds>(*instant)})) : Value::unknown(Type::string());
}

Attempt<Value> formatdate(const Invocation& call) {
  BOOST_OUTCOME_TRY(const Time time, time_argument(call, 1, Dialect::strict));
  BOOST_OUTCOME_TRY(const std::string text, format_time(time, call[0].as_string()));
  return Value::string(text);
}

Attempt<Value> timeadd(const Invocation& call) {
  BOOST_OUTCOME_TRY(Time time, time_argument(call, 0, Dialect::strict));
  const std::optional<chrono::nanoseconds> duration = read_duration(call[1].as_string());
  if (!duration) {
    return bad(1, "a duration such as 1h30m or -10s, of at most 292 years, is required",
               "this is " + quote(call[1].as_string()));
  }
  time.instant += chrono::duration_cast<chrono::seconds>(*duration);
  time.instant += chrono::floor<chrono::seconds>(time.fraction + *duration % chrono::seconds(1));
  return Value::string(rfc3339(time));
}

Attempt<Value> timecmp(const Invocation& call) {
  BOOST_OUTCOME_TRY(const Time left, time_argument(call, 0, Dialect::loose));
  BOOST_OUTCOME_TRY(const Time right, time_argument(call, 1, Dialect::loose));
  const auto order = std::pair(left.instant, left.fraction) <=> std::pair(right.instant, right.fraction);
  return Value::number(std::is_lt(order) ? -1 : std::is_gt(order) ? 1 : 0);
}

}  // namespace

std::optional<std::string> from_yaml_timestamp(std::string_view text) {
  const std::optional<Time> time = read_time(text, Dialect::yaml);
  return time ? std::optional(rfc3339(*time)) : std::nullopt;
}

void add_times(Table& table, const LibrarySettings& settings) {
  const Parameter time = a_string("timestamp");
  const auto now = [applying = settings.applying](const Invocation&) -> Attempt<Value> {
    return timestamp_of(applying && applying() ? std::optional(chrono::system_clock::now()) : std::nullopt);
  };
  const auto planned = [at = settings.plan_time](const Invocation&) -> Attempt<Value> { return timestamp_of(at); };
  table.add("formatdate", {a_string("format"), time}, Type::string(), formatdate);
  table.add("plantimestamp", {}, Type::string(), planned).never_null = false;
  table.add("timeadd", {time, a_string("duration")}, Type::string(), timeadd).never_null = false;
  table.add("timecmp", {time, time}, Type::number(), timecmp);
  table.add("timestamp", {}, Type::string(), now);
}

}  // namespace costack::hcl::functions
