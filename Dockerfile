FROM node:24-slim AS build
WORKDIR /source
COPY . .
# The prepare script bundles the command.
RUN npm ci --omit=dev

# The bundle has no dependencies, so the image needs nothing else.
FROM node:24-slim
WORKDIR /opt/oked-openshell
COPY --from=build /source/package.json /source/LICENSE ./
COPY --from=build /source/apps/middleware/bin apps/middleware/bin
COPY --from=build /source/apps/middleware/dist apps/middleware/dist
RUN ln -s /opt/oked-openshell/apps/middleware/bin/oked-openshell.js /usr/local/bin/oked-openshell \
  && install -d -o node -g node /home/node/.local /home/node/.local/state
USER node
WORKDIR /home/node
ENV OKED_OPENSHELL_CONFIG=/etc/oked-openshell/oked-openshell.yaml
EXPOSE 50052
ENTRYPOINT ["oked-openshell"]
CMD ["serve"]
