# The full image has the compiler that better-sqlite3 needs where it has no prebuilt binary.
FROM node:24-bookworm AS build
WORKDIR /app
COPY . .
# The install builds too, through `prepare`, which could not run again without the dev packages.
RUN npm ci && npm prune --omit=dev --ignore-scripts

FROM node:24-bookworm-slim
WORKDIR /app
COPY --from=build /app/package.json /app/LICENSE ./
COPY --from=build /app/node_modules node_modules
COPY --from=build /app/proto proto
COPY --from=build /app/dist dist
RUN ln -s /app/dist/apps/ledger/src/main.js /usr/local/bin/approval-ledger \
  && install -d -o node -g node -m 700 /data

# It refuses these addresses until it is given TLS files or LEDGER_PLAINTEXT_PROTECTED_BY.
ENV NODE_ENV=production \
  LEDGER_DATA_DIR=/data \
  LEDGER_HTTP_ADDRESS=0.0.0.0:7420 \
  LEDGER_GRPC_ADDRESS=0.0.0.0:7421
# The image's `node` user, by number so that an orchestrator can tell that it is not root.
USER 1000:1000
VOLUME /data
EXPOSE 7420 7421
ENTRYPOINT ["approval-ledger"]
CMD ["serve"]
