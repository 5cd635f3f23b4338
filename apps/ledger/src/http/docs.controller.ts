import { createReadStream } from 'node:fs';
import { Controller, Get, Header, StreamableFile } from '@nestjs/common';
import { openApiDocument } from '../openapi/document';

// Relative addresses keep the page working behind a proxy that adds a path prefix.
const PAGE = `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<title>Approval Ledger API</title>
<link rel="icon" href="data:,">
<link rel="stylesheet" href="docs/ui.css">
<div id="ui"></div>
<script src="docs/ui.js"></script>
<script src="docs/start.js"></script>
</html>`;

const START = "SwaggerUIBundle({ url: 'openapi.json', dom_id: '#ui', validatorUrl: null });";

/** People paste tokens into this page, so it may load nothing from, and send nothing to, elsewhere. */
const POLICY =
  "default-src 'self'; img-src 'self' data:; style-src 'self' 'unsafe-inline'; frame-ancestors 'none'";

@Controller()
export class DocsController {
  private document?: object;

  @Get('openapi.json')
  openApi(): object {
    return (this.document ??= openApiDocument());
  }

  @Get('docs')
  @Header('content-type', 'text/html; charset=utf-8')
  @Header('content-security-policy', POLICY)
  page(): string {
    return PAGE;
  }

  @Get('docs/start.js')
  @Header('content-type', 'text/javascript')
  start(): string {
    return START;
  }

  @Get('docs/ui.js')
  script(): StreamableFile {
    return asset('swagger-ui-bundle.js', 'text/javascript');
  }

  @Get('docs/ui.css')
  styles(): StreamableFile {
    return asset('swagger-ui.css', 'text/css');
  }
}

function asset(name: string, type: string): StreamableFile {
  const file = createReadStream(require.resolve(`swagger-ui-dist/${name}`));
  return new StreamableFile(file, { type: `${type}; charset=utf-8` });
}
