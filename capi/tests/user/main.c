/* Specializes the module of scale.comp from several threads at once, and then gets each kind of error. */
#include <pthread.h>
#include <spvhone.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CHECK(holds) ((holds) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #holds), exit(1)))
#define THREADS 8

static uint32_t words[4096];
static size_t word_count;
static SpvhoneShader *shader;

static int has_word(const SpvhoneResult *result, uint32_t word) {
    for (size_t i = 0; i < result->word_count; i++) {
        if (result->words[i] == word) return 1;
    }
    return 0;
}

static void *specialize(void *first) {
    for (uint32_t scale = *(uint32_t *)first; scale < 200; scale += THREADS) {
        uint32_t count = 5;
        SpvhoneSpecializationEntry entry = {7, 0, sizeof scale};
        SpvhoneSpecialization constants = {1, &entry, sizeof scale, &scale};
        SpvhoneOptions options = {sizeof options};
        options.flags = SPVHONE_STRICT | SPVHONE_STRIP_DEBUG;
        options.target = "nvidia";
        options.specialization = &constants;
        options.push_constants = &count;
        options.push_size = sizeof count;
        SpvhoneResult *result = spvhone_shader_optimize(shader, &options);
        CHECK(result->status == SPVHONE_STATUS_OK && result->message[0] == 0);
        CHECK(has_word(result, scale * 1000 + 15) && result->word_count < word_count);
        spvhone_result_free(result);
    }
    return NULL;
}

static void fails(SpvhoneResult *result, SpvhoneStatus status, const char *cause) {
    if (!strstr(result->message, cause)) fprintf(stderr, "%s\n", result->message);
    CHECK(result->status == status && strstr(result->message, cause) && !result->words && !result->word_count);
    spvhone_result_free(result);
}

static void errors(void) {
    SpvhoneShader *none = shader;
    fails(spvhone_optimize(words, 3, NULL), SPVHONE_STATUS_INVALID, "header");
    fails(spvhone_optimize(NULL, 9, NULL), SPVHONE_STATUS_USAGE, "words is null");
    fails(spvhone_shader_parse(words + 1, word_count - 1, &none), SPVHONE_STATUS_INVALID, "magic number");
    fails(spvhone_shader_optimize(none, NULL), SPVHONE_STATUS_USAGE, "shader is null");

    SpvhoneSpecializationEntry entry = {7, 2, 4};
    SpvhoneSpecialization constants = {1, &entry, 4, words};
    const struct { SpvhoneOptions options; const char *cause; } cases[] = {
        {{.size = 0}, "options.size"},
        {{.size = sizeof(SpvhoneOptions), .flags = 1u << 31}, "unknown bits"},
        {{.size = sizeof(SpvhoneOptions), .target = "gpu"}, "unknown target"},
        {{.size = sizeof(SpvhoneOptions), .entry_point = "other"}, "other"},
        {{.size = sizeof(SpvhoneOptions), .specialization = &constants}, "outside the data"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        fails(spvhone_shader_optimize(shader, &cases[i].options), SPVHONE_STATUS_USAGE, cases[i].cause);
    }
}

int main(int argc, char **argv) {
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    CHECK(file);
    word_count = fread(words, sizeof *words, sizeof words / sizeof *words, file);
    fclose(file);

    SpvhoneResult *result = spvhone_shader_parse(words, word_count, &shader);
    CHECK(result->status == SPVHONE_STATUS_OK && shader);
    spvhone_result_free(result);
    pthread_t threads[THREADS];
    uint32_t firsts[THREADS];
    for (uint32_t i = 0; i < THREADS; i++) {
        firsts[i] = i + 1;
        CHECK(pthread_create(&threads[i], NULL, specialize, &firsts[i]) == 0);
    }
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    errors();
    spvhone_shader_free(shader);

    result = spvhone_optimize(words, word_count, NULL);
    CHECK(result->status == SPVHONE_STATUS_OK);
    printf("%s, mark %d\n", spvhone_version(), has_word(result, 0x5a5a0002u) ? 2 : has_word(result, 0x5a5a0001u));
    spvhone_result_free(result);
}
