import { Module } from '@nestjs/common';
import { DisableReleaseHandler } from './disable-release';
import { ListReleasesHandler } from './list-releases';
import { PublishReleaseHandler } from './publish-release';

/** Publishing and withdrawing releases. Everything else reads them through `CatalogReader`. */
@Module({ providers: [DisableReleaseHandler, ListReleasesHandler, PublishReleaseHandler] })
export class CatalogModule {}
