// Says of each card in the JSON list of the first argument whether the official JavaScript SDK accepts its signature.
import { verifyAgentCardSignature } from "@a2a-js/sdk";

console.debug = () => {};
const verify = verifyAgentCardSignature(async (kid, jku) => {
  const { keys } = await (await fetch(jku)).json();
  return keys.find((key) => key.kid === kid);
});
const verdicts = JSON.parse(process.argv[2]).map((card) => verify(card).then(() => "valid", (error) => error.message));
console.log(JSON.stringify(await Promise.all(verdicts)));
