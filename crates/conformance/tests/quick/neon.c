// Prints a hash of what each of many NEON intrinsics makes of fixed, varied inputs.
#include <arm_acle.h>
#include <arm_neon.h>
#include <stdio.h>

static _Alignas(16) unsigned char bytes[256];
static _Alignas(16) float floats[16];

__attribute__((noinline)) static void show(const char *name, const void *value, size_t size) {
  unsigned long hash = 0;
  for (size_t at = 0; at < size; at++) hash = hash * 131 + ((const unsigned char *)value)[at];
  printf("%s %lx\n", name, hash);
}

#define SHOW(call) { __auto_type result = call; show(#call, &result, sizeof result); }
#define STORE(call) { unsigned char out[64] = {0}; call; show(#call, out, sizeof out); }
#define INPUTS(type, suffix, from) \
  type suffix##a = *(volatile type *)(from), suffix##b = *(volatile type *)(from + 32 / sizeof *from)

__attribute__((noinline)) static void integers(void) {
  INPUTS(uint8x16_t, b, bytes); INPUTS(int16x8_t, h, bytes); INPUTS(uint32x4_t, s, bytes); INPUTS(int64x2_t, d, bytes);
  INPUTS(uint8x8_t, lb, bytes); INPUTS(int16x4_t, lh, bytes); INPUTS(uint32x2_t, ls, bytes); INPUTS(int32x4_t, w, bytes);
  SHOW(vqaddq_u8(ba, bb)) SHOW(vqsub_s16(lha, lhb)) SHOW(vhaddq_u32(sa, sb)) SHOW(vrhadd_u8(lba, lbb))
  SHOW(vmaxq_s16(ha, hb)) SHOW(vmin_u8(lba, lbb)) SHOW(vabdq_u8(ba, bb)) SHOW(vabdl_u8(lba, lbb)) SHOW(vabsq_s16(ha))
  SHOW(vpaddq_u8(ba, bb)) SHOW(vpadd_u32(lsa, lsb)) SHOW(vpmaxq_u8(ba, bb)) SHOW(vpaddlq_u8(ba)) SHOW(vpadalq_u32((uint64x2_t)da, sa))
  SHOW(vaddvq_u8(ba)) SHOW(vaddv_s16(lha)) SHOW(vaddlvq_u8(ba)) SHOW(vmaxvq_u32(sa)) SHOW(vminv_u8(lba)) SHOW(vaddvq_s64(da))
  SHOW(vmull_u32(lsa, lsb)) SHOW(vmlal_s16(wa, lha, lhb)) SHOW(vmull_high_u8(ba, bb)) SHOW(vqdmulhq_s16(ha, hb))
  SHOW(vqrdmulh_s16(lha, lhb)) SHOW(vqdmull_s16(lha, lhb)) SHOW(vmulq_laneq_s16(ha, hb, 5)) SHOW(vaddw_u8((uint16x8_t)ha, lba))
  SHOW(vshlq_s16(ha, vshrq_n_s16(hb, 12))) SHOW(vrshrq_n_u32(sa, 7)) SHOW(vqshlq_n_s16(ha, 3)) SHOW(vqshluq_n_s16(ha, 1))
  SHOW(vshrn_n_u32(sa, 4)) SHOW(vrshrn_n_s16(ha, 3)) SHOW(vqshrn_n_s32(wa, 9)) SHOW(vqrshrun_n_s16(ha, 2))
  SHOW(vsliq_n_u32(sa, sb, 5)) SHOW(vsri_n_u8(lba, lbb, 3)) SHOW(vsraq_n_s64(da, db, 33)) SHOW(vshll_n_u8(lba, 2))
  SHOW(vmovn_u32(sa)) SHOW(vqmovn_s16(ha)) SHOW(vqmovun_s32(wa)) SHOW(vmovl_s16(lha)) SHOW(vaddhn_s16(ha, hb))
  SHOW(vqmovn_high_s32(lha, wa)) SHOW(vqadds_s32(wa[0], wb[1])) SHOW(vqmovns_s32(wa[2])) SHOW(vqsubd_s64(da[0], db[1]))
  SHOW(vcntq_u8(ba)) SHOW(vclzq_u32(sa)) SHOW(vclsq_s16(ha)) SHOW(vrbitq_u8(ba)) SHOW(vrev32q_u8(ba)) SHOW(vtstq_u8(ba, bb))
  SHOW(vbslq_u8(vcgtq_u8(ba, bb), ba, bb)) SHOW(vextq_u8(ba, bb, 5)) SHOW(vzipq_s16(ha, hb)) SHOW(vuzp_u8(lba, lbb))
  SHOW(vqtbl1q_u8(ba, vshrq_n_u8(bb, 3))) SHOW(vqtbl2q_u8(((uint8x16x2_t){ba, bb}), vshrq_n_u8(bb, 2)))
  SHOW(vtbl1_u8(lba, vshr_n_u8(lbb, 4))) SHOW(vqtbx1q_u8(bb, ba, vshrq_n_u8(bb, 3)))
  SHOW(vld1q_u8_x2(bytes + 1)) SHOW(vld2q_u8(bytes)) SHOW(vld3_u8(bytes)) SHOW(vld4q_u32((void *)bytes))
  SHOW(vld2_dup_u8(bytes)) SHOW(vld2q_lane_u32((void *)(bytes + 8), ((uint32x4x2_t){sa, sb}), 2))
  STORE(vst2q_s16((void *)out, ((int16x8x2_t){ha, hb}))) STORE(vst3_u8(out, ((uint8x8x3_t){lba, lbb, lba})))
  STORE(vst2q_lane_u32((void *)out, ((uint32x4x2_t){sa, sb}), 3)) STORE(vst1q_u8_x2(out, ((uint8x16x2_t){ba, bb})))
  SHOW(vaesmcq_u8(vaeseq_u8(ba, bb))) SHOW(vaesimcq_u8(vaesdq_u8(ba, bb))) SHOW(vmull_p64(da[0], db[1]))
  SHOW(vsha256hq_u32(sa, sb, sa)) SHOW(vsha256su0q_u32(sa, sb)) SHOW(vsha1cq_u32(sa, sb[1], sb)) SHOW(vsha1h_u32(sa[3]))
  SHOW(vdotq_u32(sa, ba, bb)) SHOW(__crc32b(sa[0], ba[1])) SHOW(__crc32cd(sa[0], da[1])) SHOW(__rbit(sa[2])) SHOW(__cls(sa[1]))
}

__attribute__((noinline)) static void floating(void) {
  INPUTS(float32x4_t, f, floats); INPUTS(float32x2_t, l, floats);
  float64x2_t da = vcvt_f64_f32(la), db = vcvt_high_f64_f32(fb);
  SHOW(vmaxq_f32(fa, fb)) SHOW(vminnm_f32(la, lb)) SHOW(vpaddq_f32(fa, fb)) SHOW(vabdq_f64(da, db)) SHOW(vfmsq_f32(fa, fb, fa))
  SHOW(vaddvq_f32(fa)) SHOW(vaddvq_f64(da)) SHOW(vmaxvq_f32(fb)) SHOW(vminv_f32(la)) SHOW(vfmaq_laneq_f64(da, db, da, 1))
  SHOW(vrecpeq_f32(fa)) SHOW(vrecps_f32(la, lb)) SHOW(vrsqrteq_f32(vabsq_f32(fa))) SHOW(vrsqrtes_f32(fa[0] * fa[0]))
  SHOW(vrndnq_f32(fa)) SHOW(vrndmq_f64(db)) SHOW(vcvtq_s32_f32(fa)) SHOW(vcvt_u32_f32(lb)) SHOW(vcvtnq_s32_f32(fb))
  SHOW(vcvtaq_s64_f64(da)) SHOW(vcvtms_s32_f32(fa[1])) SHOW(vcvtq_n_s32_f32(fa, 4)) SHOW(vcvtq_n_f32_u32((uint32x4_t)fb, 9))
  SHOW(vcvt_f32_f64(db)) SHOW(vcvt_f32_f16(vcvt_f16_f32(fa))) SHOW(vcageq_f32(fa, fb)) SHOW(vcltzq_f64(da))
}

__attribute__((noinline, target("arch=armv8.6-a+sha3+fp16fml"))) static void extensions(void) {
  INPUTS(float32x4_t, f, floats); INPUTS(uint8x16_t, b, bytes); INPUTS(int32x4_t, w, bytes); INPUTS(int64x2_t, d, bytes);
  float16x8_t ha = vcombine_f16(vcvt_f16_f32(fa), vcvt_f16_f32(fb)), hb = vrev64q_f16(ha);
  SHOW(vmaxq_f16(ha, hb)) SHOW(vpaddq_f16(ha, hb)) SHOW(vminvq_f16(ha)) SHOW(vcvtnq_s16_f16(ha)) SHOW(vfmlalq_high_f16(fa, ha, hb))
  SHOW(vcmlaq_rot90_f32(fa, fb, fa)) SHOW(vrnd32zq_f32(fa)) SHOW(veor3q_u8(ba, bb, (uint8x16_t)fa)) SHOW(vbcaxq_s64(da, db, (int64x2_t)fa))
  SHOW(vmmlaq_u32((uint32x4_t)wa, ba, bb)) SHOW(vbfdotq_f32(fa, (bfloat16x8_t)fa, (bfloat16x8_t)fb))
  SHOW(vqrdmulhq_laneq_s32(wa, wb, 3)) SHOW(vqmovnd_s64(da[0])) SHOW(vqrshrnd_n_s64(db[1], 31)) SHOW(vqdmulls_s32(wa[0], wb[1]))
}

int main(void) {
  for (int at = 0; at < 256; at++) bytes[at] = at * at * 37 + at * 11 + 129;
  for (int at = 0; at < 16; at++) floats[at] = (signed char)bytes[at * 3] * 0.375f;
  integers();
  floating();
  extensions();
}
