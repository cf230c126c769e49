// A real OpenID provider. Its argument is JSON from provider.py; it prints its issuer, and ends when its input does.
import {createServer} from 'node:http';
import {json, text} from 'node:stream/consumers';
import {createLocalJWKSet, jwtVerify} from 'jose';
import Provider, {errors} from 'oidc-provider';

const {port, keys, audience, scopes} = JSON.parse(process.argv[2]);
const server = createServer();
await new Promise((listening) => server.listen(port, '127.0.0.1', listening));
const issuer = `http://127.0.0.1:${server.address().port}`;
const accounts = new Map();
const requests = {};
const answers = new Map();
const claimsOf = (sub) => ({email: `${sub}@example.test`, email_verified: true, groups: [], ...accounts.get(sub), sub});

const provider = new Provider(issuer, {
  jwks: {keys},
  cookies: {keys: ['only for tests']},
  claims: {openid: ['sub'], email: ['email', 'email_verified'], profile: ['name', 'groups']},
  pkce: {required: () => true},
  ttl: {
    AccessToken: (_, token) => (token.clientId === 'lasting' ? 86400 : 3600),
    ClientCredentials: 3600, IdToken: 3600, Interaction: 600, Session: 3600, Grant: 3600,
  },
  findAccount: (_, sub) => ({accountId: sub, claims: () => claimsOf(sub)}),
  extraTokenClaims: (_, token) => (token.accountId ? claimsOf(token.accountId) : undefined),
  renderError: (ctx, out) => { ctx.body = out; },
  features: {
    devInteractions: {enabled: false}, // Those pages load fonts from the internet.
    clientCredentials: {enabled: true},
    introspection: {enabled: true, allowedPolicy: () => true},
    revocation: {enabled: true},
    resourceIndicators: {
      defaultResource: (_, client) => (client.clientId === 'gateway' ? undefined : audience),
      useGrantedResource: () => true,
      getResourceServerInfo: (_, resource, client) => ({
        audience: resource,
        scope: scopes,
        accessTokenFormat: client.clientId.startsWith('opaque') ? 'opaque' : 'jwt',
      }),
    },
  },
});

// RFC 8693, which the library leaves to its users: one of this provider's access tokens, for one to another audience.
const ACCESS_TOKEN = 'urn:ietf:params:oauth:token-type:access_token';
const ownKeys = createLocalJWKSet({keys: keys.map(({kty, kid, n, e}) => ({kty, kid, n, e}))});
provider.registerGrantType('urn:ietf:params:oauth:grant-type:token-exchange', async (ctx) => {
  const {client, params: {subject_token: given, subject_token_type: type, ...target}} = ctx.oidc;
  const signed = await jwtVerify(given, ownKeys, {issuer, typ: 'at+jwt'}).catch(() => undefined);
  const accountId = signed?.payload.sub ?? (await provider.AccessToken.find(given))?.accountId;
  if (type !== ACCESS_TOKEN || !accountId) throw new errors.InvalidRequest('subject_token is not valid');
  const token = new provider.AccessToken({accountId, client, scope: target.scope});
  const server = {audience: target.audience ?? target.resource, scope: scopes, accessTokenFormat: 'jwt'};
  token.resourceServer = new provider.ResourceServer(server.audience, server);
  const access_token = await token.save();
  ctx.body = {access_token, issued_token_type: ACCESS_TOKEN, token_type: 'Bearer', expires_in: token.expiration};
}, ['subject_token', 'subject_token_type', 'audience', 'resource', 'scope']);

// Test gateways listen on any port, so the port of a registered redirect is not compared.
const portless = (uri) => Object.assign(new URL(uri), {port: ''}).href;
provider.Client.prototype.redirectUriAllowed = function (uri) {
  return URL.canParse(uri) && this.redirectUris.map(portless).includes(portless(uri));
};

async function interact(request, response) {
  const {prompt, params, session} = await provider.interactionDetails(request, response);
  if (prompt.name === 'login' && request.method === 'GET') {
    response.setHeader('content-type', 'text/html');
    return response.end(`<!doctype html><title>Test provider</title><form method="post">
      <label>Account <input name="login"></label><button>Sign in</button><button name="deny">Cancel</button></form>`);
  }
  if (prompt.name === 'login') {
    const form = new URLSearchParams(await text(request));
    const result = form.has('deny') ? {error: 'access_denied'} : {login: {accountId: form.get('login')}};
    return provider.interactionFinished(request, response, result);
  }
  const grant = new provider.Grant({accountId: session.accountId, clientId: params.client_id});
  grant.addOIDCScope(params.scope);
  for (const [resource, wanted] of Object.entries(prompt.details.missingResourceScopes ?? {})) {
    grant.addResourceScope(resource, wanted.join(' '));
  }
  return provider.interactionFinished(request, response, {consent: {grantId: await grant.save()}});
}

async function control(request, response) {
  const {account, client, answer} = await json(request);
  if (account) accounts.set(account.sub, account);
  if (client) await provider.Client.adapter.upsert(client.client_id, client);
  if (answer) answers.set(answer.path, answer);
  response.end(JSON.stringify(requests));
}

const protocol = provider.callback();
server.on('request', (request, response) => {
  requests[request.url] = (requests[request.url] ?? 0) + 1;
  const answer = answers.get(request.url);
  if (answers.delete(request.url)) {
    return response.writeHead(answer.status, {'content-type': 'application/json'}).end(JSON.stringify(answer.body));
  }
  const handle = request.url === '/control' ? control : request.url.startsWith('/interaction/') ? interact : protocol;
  handle(request, response).catch((error) => response.writeHead(500).end(String(error)));
});
process.stdin.on('end', () => process.exit()).resume();
console.log(`listening at ${issuer}`);
