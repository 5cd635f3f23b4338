import { QueryHandler, type IQueryHandler } from '@nestjs/cqrs';
import type { GetMetricsResponse } from '#api';
import { Call } from '../gateway/call';
import { Metrics } from '../metrics';

export class GetMetrics extends Call {}

@QueryHandler(GetMetrics)
export class GetMetricsHandler implements IQueryHandler<GetMetrics> {
  constructor(private readonly metrics: Metrics) {}

  async execute(): Promise<GetMetricsResponse> {
    return { metrics: await this.metrics.registry.metrics() };
  }
}
