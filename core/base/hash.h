// Content hashes, in the form that sha256sum prints.
#pragma once

#include <stddef.h>

#include "core/base/text.h"

tb_words tb_sha256(const void *data, size_t size);

tb_status tb_sha256_of_file(const char *path, tb_words *hash);
