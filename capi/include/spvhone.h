/* spvhone's SPIR-V optimizer. Every function may be called from any thread. docs/c.md has an example. */

#ifndef SPVHONE_H
#define SPVHONE_H

/* Generated from capi/src by `UPDATE_HEADER=1 cargo test -p spvhone-capi`. */

#include <stddef.h>
#include <stdint.h>

/**
 * Optimize for size, as -Os does.
 */
#define SPVHONE_FOR_SIZE (1 << 0)

/**
 * Fail where the input would otherwise come back unchanged with a warning.
 */
#define SPVHONE_STRICT (1 << 1)

/**
 * Allow float rewrites that change rounding, and that ignore NaN, infinity and the sign of zero.
 */
#define SPVHONE_FAST_MATH (1 << 2)

/**
 * Remove names, lines and debug information.
 */
#define SPVHONE_STRIP_DEBUG (1 << 3)

/**
 * Remove the descriptor bindings that no code uses.
 */
#define SPVHONE_REMOVE_UNUSED_BINDINGS (1 << 4)

/**
 * Fix the specialization constants that are not given at their defaults.
 */
#define SPVHONE_FREEZE_SPEC_CONSTANTS (1 << 5)

/**
 * A promise: no two bindings overlap in memory.
 */
#define SPVHONE_ASSUME_NO_ALIAS (1 << 6)

/**
 * A promise: robustBufferAccess is enabled.
 */
#define SPVHONE_ASSUME_ROBUST_ACCESS (1 << 7)

/**
 * A promise: shaderInt64 is enabled.
 */
#define SPVHONE_ASSUME_INT64 (1 << 8)

/**
 * A promise: shaderIntegerDotProduct is enabled.
 */
#define SPVHONE_ASSUME_DOT_PRODUCT (1 << 9)

/**
 * How a call went. Later versions may add failures.
 */
typedef enum SpvhoneStatus {
  /**
   * It did what was asked.
   */
  SPVHONE_STATUS_OK = 0,
  /**
   * The module is no valid SPIR-V.
   */
  SPVHONE_STATUS_INVALID = 1,
  /**
   * An argument or an option is wrong.
   */
  SPVHONE_STATUS_USAGE = 2,
  /**
   * The module has something that the optimizer does not take.
   */
  SPVHONE_STATUS_UNSUPPORTED = 3,
  /**
   * A fault of spvhone's own.
   */
  SPVHONE_STATUS_INTERNAL = 4,
} SpvhoneStatus;

/**
 * A module that is read once and optimized many times, from any number of threads at once.
 */
typedef struct SpvhoneShader SpvhoneShader;

/**
 * What came of a call. It and all that it points to last until `spvhone_result_free`.
 */
typedef struct SpvhoneResult {
  /**
   * How the call went.
   */
  enum SpvhoneStatus status;
  /**
   * The module, if the status is OK.
   */
  const uint32_t *words;
  /**
   * How many words it has.
   */
  size_t word_count;
  /**
   * The cause of a failure, or else the warnings, one to a line. It is UTF-8, and may be empty but not null.
   */
  const char *message;
} SpvhoneResult;

/**
 * Laid out as VkSpecializationMapEntry.
 */
typedef struct SpvhoneSpecializationEntry {
  /**
   * The constant's id.
   */
  uint32_t constant_id;
  /**
   * Where its bytes start in the data.
   */
  uint32_t offset;
  /**
   * How many they are.
   */
  size_t size;
} SpvhoneSpecializationEntry;

/**
 * Laid out as VkSpecializationInfo, so that a pointer to that can be cast.
 */
typedef struct SpvhoneSpecialization {
  /**
   * How many entries there are.
   */
  uint32_t entry_count;
  /**
   * The entries.
   */
  const struct SpvhoneSpecializationEntry *entries;
  /**
   * The bytes of the data.
   */
  size_t data_size;
  /**
   * The values.
   */
  const void *data;
} SpvhoneSpecialization;

/**
 * Start from `SpvhoneOptions options = {sizeof options};`, as zero is the default of every other field.
 */
typedef struct SpvhoneOptions {
  /**
   * The size of this structure, to whose end later versions may add fields.
   */
  size_t size;
  /**
   * Any of the SPVHONE_ flags.
   */
  uint32_t flags;
  /**
   * A promise: a compute shader's subgroups have this size, and Vulkan 1.1's subgroup operations.
   */
  uint32_t subgroup_size;
  /**
   * The cost model: "generic" (the default), "cpu", "amd", "nvidia" or "swiftshader".
   */
  const char *target;
  /**
   * The only entry point to keep.
   */
  const char *entry_point;
  /**
   * The constants to fix.
   */
  const struct SpvhoneSpecialization *specialization;
  /**
   * A promise: the push constants have these bytes, from `push_offset` on.
   */
  const void *push_constants;
  /**
   * Where those start.
   */
  uint32_t push_offset;
  /**
   * How many they are.
   */
  uint32_t push_size;
} SpvhoneOptions;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * The library's version, such as "0.1.0".
 */
const char *spvhone_version(void);

/**
 * Optimizes a module that is valid for Vulkan. The result is never null.
 *
 * # Safety
 * `words` has `word_count` words. `options` is null for the defaults.
 */
struct SpvhoneResult *spvhone_optimize(const uint32_t *words, size_t word_count, const struct SpvhoneOptions *options);

/**
 * Reads a module for `spvhone_shader_optimize`. The result has no words, and `*shader` is null unless it is OK.
 *
 * # Safety
 * `words` has `word_count` words, which are not needed afterwards.
 */
struct SpvhoneResult *spvhone_shader_parse(const uint32_t *words, size_t word_count, struct SpvhoneShader **shader);

/**
 * As `spvhone_optimize`. Code that the options' constants switch off costs no time.
 *
 * # Safety
 * `shader` is from `spvhone_shader_parse`, and is not freed meanwhile.
 */
struct SpvhoneResult *spvhone_shader_optimize(const struct SpvhoneShader *shader, const struct SpvhoneOptions *options);

/**
 * Frees a shader.
 *
 * # Safety
 * `shader` is null, or is from `spvhone_shader_parse` and not used again.
 */
void spvhone_shader_free(struct SpvhoneShader *shader);

/**
 * Frees a result.
 *
 * # Safety
 * `result` is null, or is from this library and not used again.
 */
void spvhone_result_free(struct SpvhoneResult *result);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SPVHONE_H */
