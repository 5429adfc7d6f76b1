#include "hcl/functions/deflate.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

// The format leaves an encoder free in which matches it takes, where it ends a block and how it breaks ties between
// codes. The constants and rules here are the choices of Go's encoder at its default level.
namespace costack::hcl::functions {
namespace {

constexpr std::size_t window = 32768;
constexpr std::size_t shortest_match = 4;
constexpr std::size_t longest_match = 258;
constexpr std::size_t pieces_in_block = 16384;
constexpr unsigned end_of_block = 256;

// A symbol of one of the alphabets, and the plain bits that follow it.
struct Symbol {
  unsigned code;
  unsigned extra_bits = 0;
  unsigned extra = 0;
};

// Lengths and distances are both coded as a power of two, its next `fine` bits, and the rest.
Symbol bucket(unsigned offset, unsigned fine) {
  const unsigned width = std::bit_width(offset);
  const unsigned rest = width > fine + 1 ? width - fine - 1 : 0;
  return {(rest << fine) + (offset >> rest), rest, offset & ((1U << rest) - 1)};
}

// A literal, or a length and a distance.
struct Piece {
  Symbol first;
  Symbol distance{0};
};

Piece copy_piece(unsigned length, unsigned distance) {
  Symbol first = length == longest_match ? Symbol{28} : bucket(length - 3, 2);
  first.code += end_of_block + 1;
  return {first, bucket(distance - 1, 1)};
}

using Counts = std::vector<unsigned>;
using Lengths = std::vector<unsigned>;

// Optimal code lengths of at most `limit` bits, by package-merge. A package goes before a leaf of the same weight.
Lengths code_lengths(const Counts& counts, std::size_t limit) {
  std::vector<unsigned> used;
  for (unsigned symbol = 0; symbol < counts.size(); ++symbol) {
    if (counts[symbol] > 0) {
      used.push_back(symbol);
    }
  }
  std::ranges::sort(used, {}, [&](unsigned symbol) { return std::pair(counts[symbol], symbol); });
  Lengths lengths(counts.size());
  if (used.size() == 1) {
    lengths[used[0]] = 1;
    return lengths;
  }

  struct Item {
    unsigned weight;
    bool leaf;
  };
  std::vector<std::vector<Item>> levels(std::min(limit, used.size() - 1) + 1);
  for (std::size_t level = 1; level < levels.size(); ++level) {
    const std::vector<Item>& below = levels[level - 1];
    for (std::size_t i = 0; i + 1 < below.size(); i += 2) {
      levels[level].push_back({below[i].weight + below[i + 1].weight, false});
    }
    for (const unsigned symbol : used) {
      levels[level].push_back({counts[symbol], true});
    }
    std::ranges::sort(levels[level], {}, [](const Item& item) { return std::pair(item.weight, item.leaf); });
  }
  std::size_t taken = 2 * used.size() - 2;
  for (std::size_t level = levels.size() - 1; level > 0; --level) {
    const std::size_t leaves = std::ranges::count_if(std::span(levels[level]).first(taken), &Item::leaf);
    for (const unsigned symbol : std::span(used).first(leaves)) {
      ++lengths[symbol];
    }
    taken = 2 * (taken - leaves);
  }
  return lengths;
}

// The canonical Huffman code with the given lengths.
struct Code {
  explicit Code(Lengths given) : lengths(std::move(given)), words(lengths.size()) {
    unsigned next = 0;
    for (unsigned length = 1; length <= 15; ++length, next <<= 1) {
      for (std::size_t symbol = 0; symbol < lengths.size(); ++symbol) {
        if (lengths[symbol] != length) {
          continue;
        }
        for (unsigned bit = 0; bit < length; ++bit) {
          words[symbol] |= (next >> bit & 1U) << (length - 1 - bit);
        }
        ++next;
      }
    }
  }

  [[nodiscard]] std::size_t cost(const Counts& counts) const {
    return std::inner_product(counts.begin(), counts.end(), lengths.begin(), std::size_t{0});
  }

  Lengths lengths;
  std::vector<unsigned> words;  // Reversed, ready to be written.
};

Code fixed_literal_code() {
  Lengths lengths(288, 8);
  std::fill(lengths.begin() + 144, lengths.begin() + 256, 9);
  std::fill(lengths.begin() + 256, lengths.begin() + 280, 7);
  return Code(std::move(lengths));
}

// The lengths of a block's codes, in the alphabet of its header.
std::vector<Symbol> run_length_coded(const Lengths& lengths) {
  std::vector<Symbol> symbols;
  for (auto run = lengths.begin(); run != lengths.end();) {
    const unsigned length = *run;
    const auto end = std::find_if(run, lengths.end(), [&](unsigned other) { return other != length; });
    auto left = static_cast<unsigned>(end - run);
    const auto repeat = [&](unsigned code, unsigned bits, unsigned fewest) {
      while (left >= fewest) {
        const unsigned extra = std::min(left - fewest, (1U << bits) - 1);
        symbols.push_back({code, bits, extra});
        left -= fewest + extra;
      }
    };
    if (length == 0) {
      repeat(18, 7, 11);
      repeat(17, 3, 3);
    } else {
      symbols.push_back({length});
      --left;
      repeat(16, 2, 3);
    }
    symbols.insert(symbols.end(), left, {length});
    run = end;
  }
  return symbols;
}

class BlockWriter {
 public:
  // Writes the shortest of the three kinds of block. `plain` is the text of the pieces, or empty if it is out of reach.
  void block(const std::vector<Piece>& pieces, std::string_view plain) {
    Counts literals(286);
    Counts distances(30);
    std::size_t extra_bits = 0;
    ++literals[end_of_block];
    for (const Piece& piece : pieces) {
      ++literals[piece.first.code];
      distances[piece.distance.code] += piece.first.code > end_of_block ? 1 : 0;
      extra_bits += piece.first.extra_bits + piece.distance.extra_bits;
    }
    for (Counts* counts : {&literals, &distances}) {
      while (counts->size() > 1 && counts->back() == 0) {
        counts->pop_back();
      }
      counts->back() = std::max(counts->back(), 1U);
    }
    const Code literal_code(code_lengths(literals, 15));
    const Code distance_code(code_lengths(distances, 15));

    Lengths both = literal_code.lengths;
    both.insert(both.end(), distance_code.lengths.begin(), distance_code.lengths.end());
    const std::vector<Symbol> header = run_length_coded(both);
    Counts header_counts(19);
    std::size_t header_bits = 14;
    for (const Symbol& symbol : header) {
      ++header_counts[symbol.code];
      header_bits += symbol.extra_bits;
    }
    const Code header_code(code_lengths(header_counts, 7));
    std::vector<unsigned> order{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15};
    while (order.size() > 4 && header_counts[order.back()] == 0) {
      order.pop_back();
    }
    header_bits += 3 * order.size() + header_code.cost(header_counts);

    const std::size_t fitted = header_bits + literal_code.cost(literals) + distance_code.cost(distances);
    const std::size_t fixed = fixed_literals_.cost(literals) + fixed_distances_.cost(distances);
    if (!plain.empty() && plain.size() <= 0xffff && (plain.size() + 5) * 8 < 3 + extra_bits + std::min(fitted, fixed)) {
      stored(plain, false);
    } else if (fitted < fixed) {
      put(0b100, 3);
      put(literals.size() - 257, 5);
      put(distances.size() - 1, 5);
      put(order.size() - 4, 4);
      for (const unsigned symbol : order) {
        put(header_code.lengths[symbol], 3);
      }
      for (const Symbol& symbol : header) {
        put(symbol, header_code);
      }
      put(pieces, literal_code, distance_code);
    } else {
      put(0b010, 3);
      put(pieces, fixed_literals_, fixed_distances_);
    }
  }

  void stored(std::string_view plain, bool last) {
    put(last ? 1 : 0, 3);
    put(0, (8 - pending_bits_) % 8);
    put(plain.size(), 16);
    put(plain.size() ^ 0xffff, 16);
    bytes_ += plain;
  }

  [[nodiscard]] std::string take() { return std::move(bytes_); }

 private:
  void put(std::uint64_t bits, unsigned count) {
    pending_ |= bits << pending_bits_;
    for (pending_bits_ += count; pending_bits_ >= 8; pending_bits_ -= 8, pending_ >>= 8) {
      bytes_ += static_cast<char>(pending_);
    }
  }

  void put(const Symbol& symbol, const Code& code) {
    put(code.words[symbol.code], code.lengths[symbol.code]);
    put(symbol.extra, symbol.extra_bits);
  }

  void put(const std::vector<Piece>& pieces, const Code& literals, const Code& distances) {
    for (const Piece& piece : pieces) {
      put(piece.first, literals);
      if (piece.first.code > end_of_block) {
        put(piece.distance, distances);
      }
    }
    put(Symbol{end_of_block}, literals);
  }

  Code fixed_literals_ = fixed_literal_code();
  Code fixed_distances_{Lengths(30, 5)};
  std::string bytes_;
  std::uint64_t pending_ = 0;
  unsigned pending_bits_ = 0;
};

struct Match {
  std::size_t length = 0;
  std::size_t distance = 0;
};

// Finds earlier occurrences through chains of places whose next four bytes hash alike.
class Matcher {
 public:
  explicit Matcher(std::string_view input) : input_(input), newest_(1U << 17, none), older_(window, none) {}

  // The first byte still in reach from `place`: the input is seen through two windows, which move on one at a time.
  [[nodiscard]] std::size_t horizon(std::size_t place) {
    while (horizon_ + 2 * window < input_.size() && place + shortest_match + longest_match > horizon_ + 2 * window) {
      horizon_ += window;
    }
    return horizon_;
  }

  // Places must not go backwards.
  Match longest_at(std::size_t place) {
    const std::size_t farthest = std::max(horizon(place), place - std::min(place, window));
    const std::string_view ahead = input_.substr(place, longest_match);
    if (ahead.size() < shortest_match) {
      return {};
    }
    for (; chained_ <= place; ++chained_) {
      older_[chained_ % window] = std::exchange(newest_[hash(chained_)], chained_);
    }
    Match best;
    std::size_t earlier = older_[place % window];
    for (int tries = 128; tries > 0 && earlier != none && earlier >= farthest; --tries) {
      const std::size_t length = std::ranges::mismatch(ahead, input_.substr(earlier)).in1 - ahead.begin();
      const std::size_t distance = place - earlier;
      if (length > best.length && length >= shortest_match + (distance > 4096 ? 1 : 0)) {
        best = {length, distance};
      }
      if (best.length >= std::min<std::size_t>(128, ahead.size()) || distance == window) {
        break;
      }
      earlier = older_[earlier % window];
    }
    return best;
  }

 private:
  static constexpr std::size_t none = SIZE_MAX;

  [[nodiscard]] std::uint32_t hash(std::size_t place) const {
    std::uint32_t word = 0;
    for (const char byte : input_.substr(place, shortest_match)) {
      word = word << 8 | static_cast<unsigned char>(byte);
    }
    return word * 0x1e35a7bdU >> 15;
  }

  std::string_view input_;
  std::vector<std::size_t> newest_;
  std::vector<std::size_t> older_;
  std::size_t chained_ = 0;
  std::size_t horizon_ = 0;
};

}  // namespace

std::string deflate_as_tofu(std::string_view input) {
  BlockWriter writer;
  Matcher matcher(input);
  std::vector<Piece> pieces;
  std::size_t block_start = 0;
  Match match;
  for (std::size_t place = 0; place < input.size();) {
    // A short match gives way to a longer one that starts a byte later.
    const std::size_t horizon = matcher.horizon(place + 1);
    const Match later = match.length < 16 ? matcher.longest_at(place + 1) : Match{};
    const bool copies = match.length > 0 && match.length >= later.length;
    pieces.push_back(copies ? copy_piece(match.length, match.distance)
                            : Piece{{static_cast<unsigned char>(input[place])}});
    place += copies ? match.length : 1;
    if (pieces.size() == pieces_in_block || place == input.size()) {
      writer.block(pieces, block_start >= horizon ? input.substr(block_start, place - block_start) : "");
      pieces.clear();
      block_start = place;
    }
    match = copies ? matcher.longest_at(place) : later;
  }
  writer.stored("", false);
  writer.stored("", true);
  return writer.take();
}

}  // namespace costack::hcl::functions
