#include <algorithm>
#include <array>
#include <charconv>
#include <memory>

#include <crypt.h>
#include <openssl/core_names.h>
#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/pem.h>
#include <openssl/rand.h>

#include "hcl/functions/builtin.hpp"
#include "hcl/functions/encodings.hpp"
#include "hcl/functions/files.hpp"
#include "value/base64.hpp"

namespace costack::hcl::functions {
namespace {

constexpr std::int64_t highest_bcrypt_cost = 20;

template <auto release>
struct Release {
  void operator()(auto* object) const { release(object); }
};
template <class T, auto release>
using Owned = std::unique_ptr<T, Release<release>>;
using Key = Owned<EVP_PKEY, EVP_PKEY_free>;
using KeyContext = Owned<EVP_PKEY_CTX, EVP_PKEY_CTX_free>;

unsigned char* bytes_of(std::string& text) { return reinterpret_cast<unsigned char*>(text.data()); }

class Digest {
 public:
  explicit Digest(const EVP_MD* algorithm) : working_(EVP_DigestInit(context_.get(), algorithm) == 1) {}

  Digest& add(std::string_view bytes) {
    working_ = working_ && EVP_DigestUpdate(context_.get(), bytes.data(), bytes.size()) == 1;
    return *this;
  }

  Attempt<std::string> finish() {
    std::string sum(EVP_MAX_MD_SIZE, '\0');
    unsigned size = 0;
    if (!working_ || EVP_DigestFinal(context_.get(), bytes_of(sum), &size) != 1) {
      return Problem{"OpenSSL does not offer this hash"};
    }
    return sum.substr(0, size);
  }

 private:
  Owned<EVP_MD_CTX, EVP_MD_CTX_free> context_{EVP_MD_CTX_new()};
  bool working_;
};

std::string to_hex(std::string_view bytes) {
  constexpr std::string_view digits = "0123456789abcdef";
  std::string text;
  for (const unsigned char byte : bytes) {
    text += {digits[byte / 16], digits[byte % 16]};
  }
  return text;
}

Value uuid_from(std::string bytes, int version) {
  bytes[6] = static_cast<char>((bytes[6] & 0x0f) | version << 4);
  bytes[8] = static_cast<char>((bytes[8] & 0x3f) | 0x80);
  std::string text = to_hex(bytes.substr(0, 16));
  for (const std::size_t dash : {8, 13, 18, 23}) {
    text.insert(dash, "-");
  }
  return Value::string(text);
}

// The bytes of a UUID: bare, with dashes, in braces, or as a URN.
std::optional<std::string> read_uuid(std::string text) {
  if (text.size() == 45 && strncasecmp(text.c_str(), "urn:uuid:", 9) == 0) {
    text.erase(0, 9);
  } else if (text.size() == 38) {
    text = text.substr(1, 36);
  }
  if (text.size() == 36) {
    for (const std::size_t dash : {23, 18, 13, 8}) {
      text.erase(dash, text[dash] == '-' ? 1 : 0);
    }
  }
  if (text.size() != 32 || text.find_first_not_of("0123456789abcdefABCDEF") != std::string::npos) {
    return std::nullopt;
  }
  std::string bytes(16, '\0');
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    std::from_chars(&text[2 * i], &text[2 * i + 2], bytes_of(bytes)[i], 16);
  }
  return bytes;
}

Attempt<Value> uuidv5(const Invocation& call) {
  std::string space(call[0].as_string());
  // The namespaces of RFC 4122 differ in one digit.
  for (const auto& [name, digit] : {std::pair{"dns", "0"}, {"url", "1"}, {"oid", "2"}, {"x500", "4"}}) {
    if (space == name) {
      space = std::string("6ba7b81") + digit + "-9dad-11d1-80b4-00c04fd430c8";
    }
  }
  const std::optional<std::string> bytes = read_uuid(space);
  if (!bytes) {
    return bad(0, "the namespace must be dns, url, oid, x500 or a UUID", "this is " + quote(space));
  }
  BOOST_OUTCOME_TRY(std::string sum, Digest(EVP_sha1()).add(*bytes).add(call[1].as_string()).finish());
  return uuid_from(std::move(sum), 5);
}

Attempt<Value> uuid(const Invocation&) {
  std::string bytes(16, '\0');
  if (RAND_bytes(bytes_of(bytes), 16) != 1) {
    return Problem{"the system gives no random bytes"};
  }
  return uuid_from(std::move(bytes), 4);
}

Attempt<Value> bcrypt(const Invocation& call) {
  if (call.size() > 2) {
    return bad(2, "at most two arguments are allowed");
  }
  BOOST_OUTCOME_TRY(const std::int64_t cost, call.size() == 2 ? whole_number(call.arguments, 1) : 0);
  if (cost > highest_bcrypt_cost) {
    return bad(1, "the cost may be at most " + std::to_string(highest_bcrypt_cost));
  }
  const std::string password(call[0].as_string());
  if (password.size() > 72 || password.find('\0') != std::string::npos) {
    return bad(0, "the text may have at most 72 bytes, and no zero byte");
  }
  std::array<char, CRYPT_GENSALT_OUTPUT_SIZE> salt{};
  const auto work = std::make_unique<crypt_data>();
  const char* setting = crypt_gensalt_rn("$2a$", cost < 4 ? 10 : cost, nullptr, 0, salt.data(), salt.size());
  const char* hash = setting == nullptr ? nullptr : crypt_rn(password.c_str(), setting, work.get(), sizeof *work);
  if (hash == nullptr) {
    return Problem{"libcrypt does not offer bcrypt"};
  }
  return Value::string(hash);
}

// An unencrypted RSA key in OpenSSH's own format, which OpenSSL does not read.
Key read_openssh_key(std::string_view rest) {
  const auto take = [&rest](std::size_t size) {
    return std::exchange(rest, rest.substr(std::min(size, rest.size()))).substr(0, size);
  };
  const auto field = [&take] {
    std::size_t size = 0;
    for (const unsigned char byte : take(4)) {
      size = size << 8 | byte;
    }
    return take(size);
  };
  const auto integer = [&field] {
    std::string bytes(field());
    return Owned<BIGNUM, BN_clear_free>(BN_bin2bn(bytes_of(bytes), static_cast<int>(bytes.size()), nullptr));
  };
  constexpr std::string_view magic("openssh-key-v1\0", 15);
  if (take(magic.size()) != magic || field() != "none") {
    return nullptr;
  }
  field();  // How a passphrase would be stretched,
  field();  // and with what options.
  take(4);  // The number of keys.
  field();  // The public key.
  rest = field();
  take(8);  // The check of a passphrase.
  if (field() != "ssh-rsa") {
    return nullptr;
  }
  const std::array numbers{integer(), integer(), integer()};
  const Owned<OSSL_PARAM_BLD, OSSL_PARAM_BLD_free> builder(OSSL_PARAM_BLD_new());
  OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, numbers[0].get());
  OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, numbers[1].get());
  OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_D, numbers[2].get());
  const Owned<OSSL_PARAM, OSSL_PARAM_free> parameters(OSSL_PARAM_BLD_to_param(builder.get()));
  const KeyContext context(EVP_PKEY_CTX_new_from_name(nullptr, "RSA", nullptr));
  EVP_PKEY* key = nullptr;
  if (EVP_PKEY_fromdata_init(context.get()) == 1) {
    EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_KEYPAIR, parameters.get());
  }
  return Key(key);
}

Key read_private_key(std::string_view pem) {
  constexpr std::string_view openssh = "-----BEGIN OPENSSH PRIVATE KEY-----";
  if (const std::size_t start = pem.find(openssh); start != std::string_view::npos) {
    pem.remove_prefix(start + openssh.size());
    const Attempt<std::string> bytes = decode_base64(pem.substr(0, pem.find('-')));
    return bytes.has_value() ? read_openssh_key(bytes.value()) : nullptr;
  }
  const Owned<BIO, BIO_free> input(BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())));
  const auto no_passphrase = [](char*, int, int, void*) { return -1; };
  return Key(PEM_read_bio_PrivateKey(input.get(), nullptr, no_passphrase, nullptr));
}

Attempt<Value> rsadecrypt(const Invocation& call) {
  BOOST_OUTCOME_TRY(std::string cipher, decode_base64(call[0].as_string()));
  const Key key = read_private_key(call[1].as_string());
  ERR_clear_error();
  if (!key || EVP_PKEY_is_a(key.get(), "RSA") != 1) {
    return bad(1, "an RSA private key in PEM, with no passphrase, is required");
  }
  const KeyContext context(EVP_PKEY_CTX_new(key.get(), nullptr));
  // From 3.2 on, OpenSSL would answer a wrong key with random bytes.
  unsigned off = 0;
  const std::array options{OSSL_PARAM_construct_uint("implicit-rejection", &off), OSSL_PARAM_construct_end()};
  std::size_t size = EVP_PKEY_get_size(key.get());
  std::string plain(size, '\0');
  if (EVP_PKEY_decrypt_init_ex(context.get(), options.data()) != 1 ||
      EVP_PKEY_decrypt(context.get(), bytes_of(plain), &size, bytes_of(cipher), cipher.size()) != 1) {
    ERR_clear_error();
    return bad(0, "the key does not decrypt this");
  }
  return Value::string(plain.substr(0, size));
}

}  // namespace

void add_crypto(Table& table, const LibrarySettings& settings) {
  const auto add_hash = [&](std::string_view of_text, std::string_view of_file, const EVP_MD* (*algorithm)(),
                            std::string (*encode)(std::string_view)) {
    table.add_text(of_text, [=](std::string_view text) -> Attempt<std::string> {
      BOOST_OUTCOME_TRY(const std::string sum, Digest(algorithm()).add(text).finish());
      return encode(sum);
    });
    table.add_text(of_file, [=, base = settings.base_folder](std::string_view path) -> Attempt<std::string> {
      Digest digest(algorithm());
      BOOST_OUTCOME_TRYV(read_pieces(base, path, [&](std::string_view piece) { digest.add(piece); }));
      BOOST_OUTCOME_TRY(const std::string sum, digest.finish());
      return encode(sum);
    });
  };
  add_hash("base64sha256", "filebase64sha256", EVP_sha256, to_base64);
  add_hash("base64sha512", "filebase64sha512", EVP_sha512, to_base64);
  add_hash("md5", "filemd5", EVP_md5, to_hex);
  add_hash("sha1", "filesha1", EVP_sha1, to_hex);
  add_hash("sha256", "filesha256", EVP_sha256, to_hex);
  add_hash("sha512", "filesha512", EVP_sha512, to_hex);

  const auto if_applying = [&settings](Attempt<Value> (*run)(const Invocation&)) -> Run {
    return [run, applying = settings.applying](const Invocation& call) {
      return applying && applying() ? run(call) : Value::unknown(Type::string());
    };
  };
  table.add("bcrypt", {a_string("text")}, Type::string(), if_applying(bcrypt)).variadic = a_number("cost");
  table.add("rsadecrypt", {a_string("ciphertext"), a_string("key")}, Type::string(), rsadecrypt);
  table.add("uuid", {}, Type::string(), if_applying(uuid));
  table.add("uuidv5", {a_string("namespace"), a_string("name")}, Type::string(), uuidv5);
}

}  // namespace costack::hcl::functions
