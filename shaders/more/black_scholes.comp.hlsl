// Prices of European calls and puts.
// spvhone: --groups 512 --uniform optionCount=131072,riskFreeRate=0.02,volatility=0.3 --buffer prices:len=131072,const=0
// spvhone: --buffer options:len=131072 --member spot=10..30,strike=10..30,years=0.25..5

struct Option { float spot; float strike; float years; };

cbuffer Market : register(b0) { uint optionCount; float riskFreeRate; float volatility; };
StructuredBuffer<Option> options : register(t1);
RWStructuredBuffer<float2> prices : register(u2);

static const float Coefficients[5] = { 0.31938153, -0.356563782, 1.781477937, -1.821255978, 1.330274429 };

float NormalCdf(float d)
{
    float k = 1.0 / (1.0 + 0.2316419 * abs(d));
    float series = 0.0;
    for (int i = 4; i >= 0; --i)
        series = k * (Coefficients[i] + series);
    float tail = 0.39894228 * exp(-0.5 * d * d) * series;
    return d > 0.0 ? 1.0 - tail : tail;
}

void Price(Option o, out float call, out float put)
{
    float d1 = (log(o.spot / o.strike) + (riskFreeRate + 0.5 * volatility * volatility) * o.years)
             / (volatility * sqrt(o.years));
    float d2 = d1 - volatility * sqrt(o.years);
    float discounted = o.strike * exp(-riskFreeRate * o.years);
    call = o.spot * NormalCdf(d1) - discounted * NormalCdf(d2);
    put = discounted * (1.0 - NormalCdf(d2)) - o.spot * (1.0 - NormalCdf(d1));
}

[numthreads(256, 1, 1)]
void main(uint3 id : SV_DispatchThreadID)
{
    if (id.x < optionCount)
    {
        float call, put;
        Price(options[id.x], call, put);
        prices[id.x] = float2(call, put);
    }
}
