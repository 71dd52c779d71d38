// error: cannot be legalized ... not an unchanged input
float4 main(float4 tint : COLOR0) : SV_Target { tint *= 2; return EvaluateAttributeAtCentroid(tint); }
