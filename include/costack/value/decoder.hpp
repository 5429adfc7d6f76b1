#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include <costack/async/result.hpp>
#include <costack/value/value.hpp>

namespace costack {

/// The state of one decoding: where it is in the value. Derive from it to give a `Codec` more.
/// Its errors name a path and types. They never hold a value, nor a map key from inside a secret.
class Decoder {
 public:
  /// What to make of a null, or a missing field, where the target cannot be null.
  enum class Absent : std::uint8_t { refuse, use_default };

  /// `root` is the name of the property that is being decoded, if it has one. It must outlive the decoder.
  explicit Decoder(std::string_view root = {}, Absent absent = Absent::refuse) noexcept
      : root_(root), absent_(absent) {}
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  virtual ~Decoder() = default;

  /// While it lives, the decoder is one level further down, inside `container`. Pass that with its wrappers on.
  class Step {
   public:
    /// A name from the program, which is safe to show wherever it lies.
    struct Field {
      std::string_view name;
    };

    Step(Decoder& decoder, const Value& container, std::size_t index) noexcept;
    Step(Decoder& decoder, const Value& container, std::string_view key) noexcept;
    Step(Decoder& decoder, const Value& container, Field field) noexcept;
    /// Adds nothing to the path: for a codec that takes the wrappers off `wrapped` itself.
    Step(Decoder& decoder, const Value& wrapped) noexcept;
    Step(const Step&) = delete;
    Step& operator=(const Step&) = delete;
    ~Step() { decoder_->last_ = previous_; }

   private:
    friend Decoder;
    enum class Form : std::uint8_t { none, index, key, secret_key, field };

    Decoder* decoder_;
    const Step* previous_;
    bool secret_;
    Form form_ = Form::none;
    std::size_t index_ = 0;
    std::string_view key_;
  };

  [[nodiscard]] bool uses_defaults() const noexcept { return absent_ == Absent::use_default; }
  /// Whether a secret encloses the present place.
  [[nodiscard]] bool inside_secret() const noexcept { return last_ != nullptr && last_->secret_; }
  /// The present place, as a property path. Empty at a root that has no name.
  [[nodiscard]] std::string path() const;

  /// "PATH: expected EXPECTED, got TYPE", with the code `type_mismatch`.
  [[nodiscard]] Error mismatch(std::string_view expected, const Value& actual) const;
  [[nodiscard]] Error mismatch(Value::Kind expected, const Value& actual) const;
  /// "PATH: PROBLEM". The problem must hold no secret.
  [[nodiscard]] Error error(Errc code, std::string_view problem) const;

 private:
  std::string_view root_;
  Absent absent_;
  const Step* last_ = nullptr;
};

}  // namespace costack
