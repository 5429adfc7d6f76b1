#pragma once

#include <cstddef>
#include <deque>
#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "engine/state/record.hpp"

namespace costack::engine {

/// A record, with what the present run knows of it.
struct Row {
  EntryId id = 0;
  std::size_t rank = 0;  ///< Of two rows that were loaded, a user has the higher.
  ResourceRecord record{};
  bool removed = false;
  bool stale = false;     ///< As it is stored, it may name a resource by an alias.
  bool retired = false;   ///< This run replaced or deleted its object.
  bool vanished = false;  ///< This run found its object gone.
};

/// The stack's records in memory, as a run has left them so far. A reference to a row stays valid.
class Ledger {
 public:
  /// `entries` must be in order.
  explicit Ledger(std::vector<Entry> entries);

  /// Takes the records of a change.
  void apply(const Change& change);

  /// Whether it began with any record.
  [[nodiscard]] bool was_loaded() const noexcept { return !by_provider_id_.empty(); }
  /// By rank, the removed ones too.
  [[nodiscard]] const std::deque<Row>& rows() const noexcept { return rows_; }
  [[nodiscard]] const Row& at(EntryId id) const { return *by_id_.at(id); }
  [[nodiscard]] Row& at(EntryId id) { return *by_id_.at(id); }
  /// Every record of a URN.
  [[nodiscard]] std::span<const Row* const> named(const Urn& urn) const;
  /// The one that is not pending deletion, or null.
  [[nodiscard]] const Row* live(const Urn& urn) const;
  /// The one that `URN::ID` names, or null.
  [[nodiscard]] const Row* provider(std::string_view reference) const;

  /// The records that were loaded with this provider, or with it under an earlier URN, and still have it.
  [[nodiscard]] std::vector<EntryId> served_by(std::string_view reference) const;
  /// The rows that referred to `urn`, in any role, when this was first asked. Some may since have been rewritten.
  [[nodiscard]] std::span<const Row* const> users(const Urn& urn) const;
  /// Whether `record`, in the place of the live record of its URN, would refer to itself through the others.
  [[nodiscard]] bool adds_cycle(const ResourceRecord& record) const;

  /// The change that gives the records of `from` another URN, and `from` as an alias. Their users are corrected at once
  /// in memory, and are stale: a state is loaded by way of its aliases, so each need be written only once.
  [[nodiscard]] Change rename(const Urn& from, const Urn& to);
  /// Writes the stale records. It must come before an alias leaves the state.
  [[nodiscard]] Change corrections() const;
  /// Removes these records, and all references that would then lead nowhere.
  [[nodiscard]] Change drop(const std::vector<EntryId>& ids) const;

 private:
  using Index = std::unordered_map<Urn, std::vector<const Row*>>;

  void add(EntryId id, ResourceRecord record);

  std::deque<Row> rows_;
  std::unordered_map<EntryId, Row*> by_id_;
  Index by_urn_;
  std::unordered_map<std::string, std::vector<const Row*>> by_provider_id_;
  mutable std::optional<Index> users_;  // Most runs never ask.
};

/// The distinct URNs that a record refers to, its provider's included.
[[nodiscard]] std::vector<Urn> references_of(const ResourceRecord& record);

/// Whether a provider holds an object for this record, or did.
[[nodiscard]] bool has_object(const ResourceRecord& record) noexcept;

}  // namespace costack::engine
