#include "codegen/identifiers.hpp"

#include <algorithm>
#include <ranges>

namespace costack::codegen {
namespace {

// Short enough for a file's name.
constexpr std::size_t longest_name = 200;

constexpr std::string_view keywords =
    "alignas alignof and and_eq asm auto bitand bitor bool break case catch char char16_t char32_t char8_t class "
    "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit continue contract_assert "
    "decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if "
    "inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public "
    "register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch "
    "template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void "
    "volatile wchar_t while xor xor_eq";

// Those in lower case, of the compilers and of the C, C++ and POSIX headers.
constexpr std::string_view macros =
    "alloca assert assert_perror be16toh be32toh be64toh clrbit d_fileno errno h_addr h_errno howmany htobe16 htobe32 "
    "htobe64 htole16 htole32 htole64 htonl htons i386 ifa_broadaddr ifa_dstaddr ifc_buf ifc_req ifr_addr ifr_bandwidth "
    "ifr_broadaddr ifr_data ifr_dstaddr ifr_flags ifr_hwaddr ifr_ifindex ifr_map ifr_metric ifr_mtu ifr_name "
    "ifr_netmask ifr_newname ifr_qlen ifr_slave isclr isset issubnormal le16toh le32toh le64toh linux major makedev "
    "math_errhandling minor ntohl ntohs offsetof powerof2 pthread_cleanup_pop pthread_cleanup_pop_restore_np "
    "pthread_cleanup_push pthread_cleanup_push_defer_np roundup s6_addr s6_addr16 s6_addr32 sa_handler sa_sigaction "
    "sched_priority setbit setjmp si_addr si_addr_lsb si_arch si_band si_call_addr si_fd si_int si_lower si_overrun "
    "si_pid si_pkey si_ptr si_status si_stime si_syscall si_timerid si_uid si_upper si_utime si_value "
    "sigev_notify_attributes sigev_notify_function sigmask sigsetjmp st_atime st_ctime st_mtime stderr stdin stdout "
    "strdupa strndupa timeradd timerclear timercmp timerisset timersub unix va_arg va_copy va_end va_start";

bool is_forbidden(std::string_view name) {
  static const auto words = [] {
    std::unordered_set<std::string_view> all;
    for (const std::string_view list : {keywords, macros}) {
      for (const auto word : std::views::split(list, ' ')) {
        all.emplace(word.begin(), word.end());
      }
    }
    return all;
  }();
  return words.contains(name);
}

bool is_lower(char letter) { return letter >= 'a' && letter <= 'z'; }
bool is_upper(char letter) { return letter >= 'A' && letter <= 'Z'; }
bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_kept(char letter) { return is_lower(letter) || is_upper(letter) || is_digit(letter); }
char to_upper(char letter) { return is_lower(letter) ? static_cast<char>(letter - 'a' + 'A') : letter; }

// The last capital of a run begins a word, as in `HTTPServer`, but not in `IPs` or `IPv6`.
bool begins_word(std::string_view name, std::size_t at) {
  const auto letter = [&](std::size_t ahead) { return at + ahead < name.size() ? name[at + ahead] : '\0'; };
  if (!is_kept(name[at - 1]) || !is_upper(name[at - 1]) || !is_upper(name[at])) {
    return !is_kept(name[at - 1]) || is_upper(name[at]);
  }
  return is_lower(letter(1)) && !(letter(1) == 's' && !is_lower(letter(2))) &&
         !(letter(1) == 'v' && is_digit(letter(2)));
}

// A macro is in capitals, or else is one of printf's, such as `PRId64`.
bool may_be_macro(std::string_view name) {
  return std::ranges::none_of(name, is_lower) ||
         ((name.starts_with("PRI") || name.starts_with("SCN")) && name.size() > 3 && is_lower(name[3]));
}

}  // namespace

std::string snake_case(std::string_view name) {
  std::string snake;
  for (std::size_t at = 0; at < name.size() && snake.size() < longest_name; ++at) {
    if (is_kept(name[at])) {
      snake += !snake.empty() && begins_word(name, at) ? "_" : "";
      snake += is_upper(name[at]) ? static_cast<char>(name[at] - 'A' + 'a') : name[at];
    }
  }
  return snake.empty() ? "unnamed" : snake;
}

std::string camel_case(std::string_view name) {
  const bool is_camel = std::ranges::all_of(name, is_kept) && std::ranges::any_of(name, is_lower);
  std::string camel;
  bool begins = true;
  for (const char letter : is_camel ? std::string(name.substr(0, longest_name)) : snake_case(name)) {
    if (letter != '_') {
      camel += begins ? to_upper(letter) : letter;
    }
    begins = letter == '_';
  }
  return is_digit(camel.front()) ? "N" + camel : camel;
}

std::string NameScope::lower(std::string_view name) {
  std::string snake = snake_case(name);
  snake.insert(0, is_digit(snake.front()) ? "_" : "");
  if (!is_forbidden(snake) && !reserved_.contains(snake)) {
    return exact(snake);
  }
  taken_.insert(snake);
  return taken_.insert(snake + "_").second ? snake + "_" : exact(snake);
}

std::string NameScope::upper(std::string_view name, std::initializer_list<std::string_view> suffixes,
                             std::string_view second_choice) {
  const std::string camel = camel_case(name);
  const auto is_taken = [&](const std::string& stem) {
    return std::ranges::any_of(suffixes,
                               [&](std::string_view end) { return taken_.contains(stem + std::string(end)); });
  };
  const auto safe = [](const std::string& stem) { return may_be_macro(stem) ? stem + "_" : stem; };
  std::string stem = safe(camel);
  if (is_taken(stem)) {
    stem = safe(camel + std::string(second_choice));
  }
  while (is_taken(stem)) {
    stem = safe(camel + std::to_string(++repeats_[camel] + 1));
  }
  for (const std::string_view suffix : suffixes) {
    taken_.insert(stem + std::string(suffix));
  }
  return stem;
}

std::string NameScope::exact(const std::string& name) {
  std::string free = name;
  while (!taken_.insert(free).second) {
    free = name + "_" + std::to_string(++repeats_[name] + 1);
  }
  return free;
}

}  // namespace costack::codegen
