#include "core/base/hash.h"

#include <openssl/sha.h>

#include "core/base/files.h"

tb_words tb_sha256(const void *data, size_t size) {
    unsigned char digest[SHA256_DIGEST_LENGTH] = {0};
    SHA256(data, size, digest);
    tb_words hex = {""};
    for (size_t i = 0; i < sizeof digest; i++)
        snprintf(hex.text + 2 * i, 3, "%02x", digest[i]);
    return hex;
}

tb_status tb_sha256_of_file(const char *path, tb_words *hash) {
    tb_pool pool = {0};
    tb_bytes bytes;
    TB_TRY(tb_map_file(path, &pool, &bytes));
    *hash = tb_sha256(bytes.data, bytes.size);
    tb_pool_release(&pool);
    return TB_OK;
}
