#version 450
#extension GL_KHR_shader_subgroup_vote : require
#extension GL_KHR_shader_subgroup_ballot : require
#extension GL_KHR_shader_subgroup_arithmetic : require
#extension GL_KHR_shader_subgroup_shuffle : require
#extension GL_KHR_shader_subgroup_shuffle_relative : require
#extension GL_KHR_shader_subgroup_quad : require
// spvhone: --groups 2 --buffer source:len=256,range=0..99 --buffer result:len=4096,const=0 --buffer Totals:const=0
layout(local_size_x = 128) in;
layout(binding = 0) readonly buffer Source { uint source[]; };
layout(binding = 1) buffer Result { uvec4 result[]; };
layout(binding = 2) buffer Totals { uint sum, most, mixed; int least; };
void main() {
    uint lane = gl_SubgroupInvocationID, i = 128 * gl_WorkGroupID.x + gl_SubgroupID * gl_SubgroupSize + lane, x = source[i], at = 16 * i;
    result[at++] = uvec4(subgroupAdd(x), subgroupInclusiveMul(x | 1), subgroupExclusiveMin(x), subgroupExclusiveMax(int(x) - 50));
    result[at++] = uvec4(subgroupShuffle(x, x % 4), subgroupShuffleXor(x, 3), subgroupQuadSwapVertical(x), subgroupQuadBroadcast(x, 2));
    uint up = subgroupShuffleUp(x, 1), down = subgroupShuffleDown(x, 2);
    result[at++] = uvec4(lane > 0 ? up : 0, lane + 2 < gl_SubgroupSize ? down : 0, subgroupBroadcast(x, 1), gl_NumSubgroups);
    uvec4 votes = subgroupBallot(x < 50 || lane == 1);
    result[at++] = votes + (gl_SubgroupLtMask ^ gl_SubgroupEqMask << 8);
    result[at++] = uvec4(subgroupBallotBitCount(votes), subgroupBallotExclusiveBitCount(votes), subgroupBallotFindLSB(votes), subgroupBallotFindMSB(votes));
    result[at++] = uvec4(subgroupInverseBallot(votes), subgroupBallotBitExtract(votes, 2), subgroupAny(x < 9), subgroupAllEqual(x / 90));
    if (x % 3 == 0) result[at++] = uvec4(subgroupElect(), subgroupBroadcastFirst(x), subgroupXor(x), subgroupAll(x > 9));
    atomicAdd(sum, x), atomicMax(most, x), atomicXor(mixed, x * i), atomicMin(least, int(x) - 50);
}
